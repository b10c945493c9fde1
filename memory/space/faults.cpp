// How pages enter and leave a PagedSpace's frames.

#include <cstring>
#include <utility>

#include "memory/check.h"
#include "memory/space/paged_space.h"

namespace mtvm::memory {

void PagedSpace::fault(PageId page) {
  MTVM_CHECK(!is_previewed(), "a preview makes no fault");
  MTVM_CHECK(number(page) < page_count_, "an address lies within its space");
  MTVM_CHECK(read_table_[number(page)] == 0 && write_table_[number(page)] == 0,
             "a page that is not resident is not mapped");
  MTVM_CHECK(pool_.size() <= policy_->capacity(), "a space pays its debt before it faults");
  if (pool_.size() >= policy_->capacity()) ask_for_frames();
  const bool full = pool_.size() >= policy_->capacity();
  if (full) backing_.make_room();
  PageRecord& record = records_[number(page)];
  if (space_ == Space::heap && shared_.actor == Actor::program && record.backed &&
      record.staging == Staging::none) {
    shared_.run_ahead.before_demand_read(backing_.reader(), page);
  }
  const std::byte* contents = record.backed ? backing_.fetch(page) : nullptr;

  const FrameId frame = full ? policy_->evict(page) : pool_.add(page);
  if (full) {
    evict(frame);
    ++counters_.evictions;
    MTVM_CHECK(read_table_[number(pool_[frame].page)] == 0,
               "a frame is reused only when its former page is unmapped");
    pool_.reuse(frame, page);
  }
  if (contents != nullptr) {
    std::memcpy(pool_[frame].data, contents, page_size());
    ++counters_.reads;
  }
  ++counters_.faults;
  record.frame = frame;
  record.residence = Residence::clean;
  newest_ = number(page);
  policy_->admit(page, frame);

  tell(&PageListener::faulted, page, shared_.actor);
  backing_.send_full_batch();
}

void PagedSpace::ask_for_frames() {
  const std::optional<Space> donor = shared_.budget.note_shortage(space_);
  if (donor) {
    PagedSpace& other = *shared_.spaces[index_of(*donor)];
    if (other.miss_ != miss_in_debt) {
      other.unmap_all();
      other.miss_ = miss_in_debt;
    }
  }
  if (donor != space_) policy_->resize(shared_.budget.frames(space_));
}

// The policy has chosen the frame, and `Backing::make_room` has been called.
void PagedSpace::evict(FrameId frame) {
  const auto [page, data, position] = pool_[frame];
  MTVM_CHECK(records_[number(page)].residence != Residence::absent &&
                 records_[number(page)].frame == frame,
             "a policy evicts only a frame that holds a page");
  unmap(number(page));
  const Residence residence = std::exchange(records_[number(page)].residence, Residence::absent);
  if (residence == Residence::modified) {
    backing_.put(page, data, backing_.epoch());
  } else if (residence == Residence::in_snapshot) {
    backing_.put(page, data, backing_.epoch() - 1);
  }
  counters_.writes += static_cast<std::uint64_t>(residence != Residence::clean);
}

void PagedSpace::unmap_all() {
  check_frames();
  for (std::uint64_t position = 0; position < pool_.size(); ++position) {
    unmap(number(pool_.at_position(position).page));
  }
}

void PagedSpace::reserve_frames(const Budget& budget) {
  unmap_all();  // Frames move.
  if (moving_frame_) moving_frame_->move_back();
  pool_.reserve(budget.frame_ceiling(space_));
}

void PagedSpace::fit_budget(std::optional<PageId> in_use) {
  indivisibly([&] {
    reserve_frames(shared_.budget);
    policy_->resize(shared_.budget.frames(space_));
    shed(in_use);
  });
  MTVM_CHECK(pool_.size() <= shared_.budget.frames(space_),
             "a space fits its budget once it settles");
  pool_.trim();
  shared_.budget.settle(space_);
  choose_miss_handler();
}

// Evicts pages until the rest fit. The page that is being accessed stays: if the previous access
// was to it too, evicting it would count a fault without a reference.
void PagedSpace::shed(std::optional<PageId> in_use) {
  while (pool_.size() > policy_->capacity()) {
    backing_.make_room();
    FrameId frame = policy_->shed();
    if (pool_[frame].page == in_use) {
      const FrameId spared = std::exchange(frame, policy_->shed());
      policy_->admit(pool_[spared].page, spared);
    }
    evict(frame);
    pool_.remove(frame);
    backing_.send_full_batch();
  }
}

}  // namespace mtvm::memory

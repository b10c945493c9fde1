#include "memory/space/paged_space.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "memory/check.h"

namespace mtvm::memory {

PagedSpace::PagedSpace(const StoreOptions& store_options, std::unique_ptr<Store> store,
                       policies::PolicyKind policy, SharedState& shared)
    : page_count_(store_options.page_count),
      newest_(page_count_),
      records_(page_count_),
      pool_(store_options.page_size, page_count_),
      space_(store_options.space),
      shared_(shared),
      policy_kind_(std::move(policy)),
      backing_(store_options, std::move(store), shared.budget.staging(space_), records_.data(),
               counters_.stall_seconds) {
  read_table_ = shared.take_table(page_count_);
  write_table_ = shared.take_table(page_count_);
  page_shift_ = static_cast<unsigned>(std::countr_zero(store_options.page_size));
  pool_.reserve(shared_.budget.frame_ceiling(space_));
  if (shared_.moves_frames) moving_frame_.emplace(page_size());
  policy_ = make_policy(policy_kind_);
  choose_miss_handler();
}

std::unique_ptr<policies::Policy> PagedSpace::make_policy(const policies::PolicyKind& kind) {
  auto policy = kind.make(shared_.budget.frames(space_));
  policy->set_watcher(this);
  return policy;
}

PageRange PagedSpace::whole_pages(std::uint64_t begin, std::uint64_t end) const {
  const std::uint64_t first = (begin + page_size() - 1) >> page_shift_;
  const std::uint64_t last = std::min(end >> page_shift_, page_count_);
  return {PageId{first}, last > first ? last - first : 0};
}

void PagedSpace::forget(std::uint64_t begin, std::uint64_t end) {
  const PageRange pages = whole_pages(begin, end);
  if (pages.count == 0 || is_previewed()) return;
  for (std::uint64_t page = number(pages.first); page < number(pages.first) + pages.count; ++page) {
    PageRecord& record = records_[page];
    if (record.residence > Residence::clean) {
      save_for_snapshot(PageId{page});
      record.residence = Residence::clean;
      write_table_[page] = 0;
    }
    if (record.backed) backing_.discard(PageId{page});
  }
  if (newest_ - number(pages.first) < pages.count) newest_was_written_ = false;
  tell(&PageListener::forgotten, pages);
}

void PagedSpace::divert(Diversion* diversion) {
  diversion_ = diversion;
  if (diversion != nullptr) {
    undiverted_ = {std::exchange(observed_, true), last_page_, counters_};
  } else {
    undiverted_.counters.stall_seconds = counters_.stall_seconds;
    observed_ = undiverted_.observed;
    last_page_ = undiverted_.last_page;
    counters_ = undiverted_.counters;
  }
}

void PagedSpace::drop(std::uint64_t begin, std::uint64_t end) {
  MTVM_CHECK(!is_previewed(), "a preview drops no page");
  forget(begin, end);
  if (const PageRange pages = whole_pages(begin, end); pages.count != 0) backing_.drop(pages);
}

std::vector<ResidentPage> PagedSpace::resident_pages() const {
  std::vector<ResidentPage> pages;
  for (const FrameId frame : policy_->resident()) {
    const PageId page = pool_[frame].page;
    pages.push_back({page, records_[number(page)].residence != Residence::clean});
  }
  return pages;
}

void PagedSpace::set_policy(const policies::PolicyKind& kind) {
  fit_budget(std::nullopt);
  auto policy = make_policy(kind);
  const std::vector<FrameId> resident = policy_->resident();
  MTVM_CHECK(resident.size() == pool_.size(), "a policy knows of every resident page");
  for (const FrameId frame : resident) policy->admit(pool_[frame].page, frame);
  policy_kind_ = kind;
  policy_ = std::move(policy);
  newest_ = page_count_;
  choose_miss_handler();
}

// Visits every frame, so it is for moments that do so anyway.
void PagedSpace::check_frames() const {
  if constexpr (!checked_build) return;
  for (std::uint64_t position = 0; position < pool_.size(); ++position) {
    const FramePool::Frame& frame = pool_.at_position(position);
    const std::uint64_t page = number(frame.page);
    const PageRecord& record = records_[page];
    MTVM_VERIFY(record.residence != Residence::absent && &pool_[record.frame] == &frame,
                "the page in a frame is resident, in that frame");
    MTVM_VERIFY(read_table_[page] == 0 || read_table_[page] == table_entry(page),
                "a mapped page's entry leads to its frame");
    MTVM_VERIFY(write_table_[page] == 0 || (write_table_[page] == read_table_[page] &&
                                            record.residence == Residence::modified),
                "a page is mapped for writing only if it is modified and mapped for reading");
  }
}

// Empties every frame, so that counting starts with no page resident. The pages that loading wrote
// go to the staging area, and only as many to the store as do not fit there.
void PagedSpace::start_cold() {
  for (std::uint64_t position = 0; position < pool_.size(); ++position) {
    const auto [page, data, unused] = pool_.at_position(position);
    save_for_snapshot(page);
    if (records_[number(page)].residence == Residence::modified) {
      backing_.make_room();
      backing_.put(page, data, backing_.epoch());
      records_[number(page)].residence = Residence::saved;
      write_table_[number(page)] = 0;
    }
  }
  policy_ = make_policy(policy_kind_);
  unmap_all();
  if (moving_frame_) moving_frame_->move_back();
  for (std::uint64_t position = 0; position < pool_.size(); ++position) {
    records_[number(pool_.at_position(position).page)].residence = Residence::absent;
  }
  pool_.remove_all();
  newest_ = page_count_;
  last_page_ = page_count_;

  if (listeners_ != shared_.listeners) {
    listeners_ = shared_.listeners;
    backing_.for_each_backed_page([&](PageId page) {
      tell(&PageListener::preloaded, PageRange{page, 1});
    });
  }
  if (miss_ != miss_in_debt) choose_miss_handler();
}

}  // namespace mtvm::memory

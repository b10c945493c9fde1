#include "memory/space/paged_space.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

#include "memory/space/shared_state.h"
#include "policies/policy_list.h"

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
      read_entries_(page_count_ + 1),
      write_entries_(page_count_ + 1),
      backing_(store_options, std::move(store), shared.budget.staging(space_), records_.data(),
               counters_.stall_seconds) {
  read_table_ = read_entries_.data();
  write_table_ = write_entries_.data();
  page_shift_ = static_cast<unsigned>(std::countr_zero(store_options.page_size));
  pool_.reserve(shared_.budget.frame_ceiling(space_));
  policy_ = make_policy(policy_kind_);
  choose_miss_handler();
}

std::unique_ptr<policies::Policy> PagedSpace::make_policy(const policies::PolicyKind& kind) {
  auto policy = kind.make(shared_.budget.frames(space_));
  policy->set_watcher(this);
  return policy;
}

// The page must be resident.
[[gnu::always_inline]] inline std::uintptr_t PagedSpace::map(std::uint64_t page, Access access) {
  const PageRecord& record = records_[page];
  const bool writable = record.residence == Residence::modified;
  if (access == Access::write && !writable) [[unlikely]] {
    return modify_and_map(page);
  }
  const std::uintptr_t entry =
      reinterpret_cast<std::uintptr_t>(pool_[record.frame].data) - (page << page_shift_);
  read_table_[page] = entry;
  write_table_[page] = writable ? entry : 0;
  return entry;
}

// These two are out of line so that the common miss calls nothing and saves no register.
[[gnu::noinline]] std::uintptr_t PagedSpace::modify_and_map(std::uint64_t page) {
  save_for_snapshot(PageId{page});
  records_[page].residence = Residence::modified;
  return map(page, Access::read);
}

[[gnu::noinline]] std::uintptr_t PagedSpace::fault_and_map(std::uint64_t page, Access access) {
  fault(PageId{page});
  return map(page, access);
}

// Runs at every change of page, so for code at every call and return that leaves one.
template <class Policy>
std::uintptr_t PagedSpace::miss_hearing_all(Pager& pager, std::uint64_t page, Access access) {
  auto& self = static_cast<PagedSpace&>(pager);
  const PageRecord& record = self.records_[page];
  const std::uint64_t previous = self.newest_;
  self.unmap(previous);
  if (record.residence == Residence::absent) [[unlikely]] {
    return self.fault_and_map(page, access);
  }
  if (page != previous) [[likely]] {
    self.newest_ = page;
    static_cast<Policy&>(*self.policy_).hit(record.frame);
  }
  return self.map(page, access);
}

std::uintptr_t PagedSpace::miss_hearing_some(Pager& pager, std::uint64_t page, Access access) {
  auto& self = static_cast<PagedSpace&>(pager);
  const PageRecord& record = self.records_[page];
  if (record.residence == Residence::absent) {
    return self.fault_and_map(page, access);
  }
  if (self.read_table_[page] == 0) {
    self.policy_->hit(record.frame);
  }
  return self.map(page, access);
}

// Only the newest page is mapped, and for writing only once this reference has written it.
std::uintptr_t PagedSpace::miss_listening(Pager& pager, std::uint64_t page, Access access) {
  auto& self = static_cast<PagedSpace&>(pager);
  const bool writing = access == Access::write;
  if (page != self.newest_) {
    self.tell(&PageListener::referenced, PageId{page}, access, self.shared_.actor);
    self.newest_was_written_ = writing;
  } else if (writing && !std::exchange(self.newest_was_written_, true)) {
    self.tell(&PageListener::written, PageId{page}, self.shared_.actor);
  }
  const std::uintptr_t entry = miss_hearing_all<policies::Policy>(pager, page, access);
  if (!self.newest_was_written_) {
    self.write_table_[page] = 0;
  }
  return entry;
}

void PagedSpace::choose_miss_handler() {
  if (std::ranges::any_of(listeners_, &PageListener::wants_references)) {
    miss_ = miss_listening;
  } else if (policy_->hearing() != policies::Hearing::all) {
    miss_ = miss_hearing_some;
  } else {
    miss_ = policies::with_concrete_type(*policy_, [](auto& policy) -> MissHandler {
      return miss_hearing_all<std::remove_reference_t<decltype(policy)>>;
    });
  }
}

std::uintptr_t PagedSpace::miss_in_debt(Pager& pager, std::uint64_t page, Access access) {
  auto& self = static_cast<PagedSpace&>(pager);
  self.fit_budget(PageId{page});
  return self.miss(page, access);
}

void PagedSpace::fault(PageId page) {
  if (pool_.size() >= policy_->capacity()) {
    ask_for_frames();
  }
  const bool full = pool_.size() >= policy_->capacity();
  if (full) {
    backing_.make_room();
  }
  PageRecord& record = records_[number(page)];
  const std::byte* contents = record.backed ? backing_.fetch(page) : nullptr;

  const FrameId frame = full ? policy_->evict(page) : pool_.add();
  if (full) {
    evict(frame);
    ++counters_.evictions;
  }
  if (contents != nullptr) {
    std::memcpy(pool_[frame].data, contents, page_size());
    ++counters_.reads;
  }
  ++counters_.faults;
  pool_[frame].page = page;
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
  if (donor != space_) {
    policy_->resize(shared_.budget.frames(space_));
  }
}

// The policy has let the frame go, and the backing has room.
void PagedSpace::evict(FrameId frame) {
  const auto [page, data] = pool_[frame];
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
  for (std::uint64_t position = 0; position < pool_.size(); ++position) {
    unmap(number(pool_.at_position(position).page));
  }
}

void PagedSpace::fit_budget(std::optional<PageId> in_use) {
  unmap_all();  // Frames move.
  pool_.reserve(shared_.budget.frame_ceiling(space_));
  policy_->resize(shared_.budget.frames(space_));
  shed(in_use);
  pool_.trim();
  shared_.budget.settle(space_);
  choose_miss_handler();
}

// The page in use stays: losing it would make a fault where there may be no reference.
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

PageRange PagedSpace::whole_pages(std::uint64_t begin, std::uint64_t end) const {
  const std::uint64_t first = (begin + page_size() - 1) >> page_shift_;
  const std::uint64_t last = std::min(end >> page_shift_, page_count_);
  return {PageId{first}, last > first ? last - first : 0};
}

void PagedSpace::forget(std::uint64_t begin, std::uint64_t end) {
  const PageRange pages = whole_pages(begin, end);
  if (pages.count == 0) {
    return;
  }
  for (std::uint64_t page = number(pages.first); page < number(pages.first) + pages.count; ++page) {
    PageRecord& record = records_[page];
    if (record.residence > Residence::clean) {
      save_for_snapshot(PageId{page});
      record.residence = Residence::clean;
      write_table_[page] = 0;
    }
    if (record.backed) {
      backing_.discard(PageId{page});
    }
  }
  if (newest_ - number(pages.first) < pages.count) {
    newest_was_written_ = false;
  }
  tell(&PageListener::forgotten, pages);
}

void PagedSpace::drop(std::uint64_t begin, std::uint64_t end) {
  forget(begin, end);
  if (const PageRange pages = whole_pages(begin, end); pages.count != 0) {
    backing_.drop(pages);
  }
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
  for (const FrameId frame : policy_->resident()) {
    policy->admit(pool_[frame].page, frame);
  }
  policy_kind_ = kind;
  policy_ = std::move(policy);
  newest_ = page_count_;
  choose_miss_handler();
}

// The pages that loading wrote wait in the staging area, as far as it goes.
void PagedSpace::start_cold() {
  for (std::uint64_t position = 0; position < pool_.size(); ++position) {
    const auto [page, data] = pool_.at_position(position);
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
  if (miss_ != miss_in_debt) {
    choose_miss_handler();
  }
}

std::uint64_t PagedSpace::read_pages(std::span<const PageRead> pages) {
  std::vector<PageRead> backed;
  for (const PageRead& request : pages) {
    if (!has_contents(request.page)) {
      std::memset(request.to, 0, page_size());
    } else if (const std::byte* frame = peek(request.page)) {
      std::memcpy(request.to, frame, page_size());
    } else {
      backed.push_back(request);
    }
  }
  return backing_.read(backed);
}

Epoch PagedSpace::begin_snapshot() {
  for (std::uint64_t position = 0; position < pool_.size(); ++position) {
    const std::uint64_t page = number(pool_.at_position(position).page);
    if (records_[page].residence == Residence::modified) {
      records_[page].residence = Residence::in_snapshot;
      write_table_[page] = 0;
    }
  }
  snapshot_cursor_ = pool_.size();
  backing_.begin_snapshot();
  return backing_.epoch() - 1;
}

void PagedSpace::save_for_snapshot(PageId page) {
  PageRecord& record = records_[number(page)];
  if (record.residence == Residence::in_snapshot) [[unlikely]] {
    backing_.make_room();
    backing_.put(page, pool_[record.frame].data, backing_.epoch() - 1);
    record.residence = Residence::saved;
    backing_.send_full_batch();
  }
}

// The cursor descends, because removing a frame moves another one down and never up.
bool PagedSpace::flush_snapshot(std::uint64_t max_pages) {
  snapshot_cursor_ = std::min(snapshot_cursor_, pool_.size());
  for (; snapshot_cursor_ != 0; --snapshot_cursor_) {
    const PageId page = pool_.at_position(snapshot_cursor_ - 1).page;
    if (records_[number(page)].residence == Residence::in_snapshot) {
      if (max_pages-- == 0) {
        return false;
      }
      save_for_snapshot(page);
    }
  }
  backing_.flush();
  return true;
}

void PagedSpace::end_snapshot() {
  for (std::uint64_t position = 0; position < std::min(snapshot_cursor_, pool_.size());
       ++position) {
    Residence& residence = records_[number(pool_.at_position(position).page)].residence;
    if (residence == Residence::in_snapshot) {
      residence = Residence::modified;
    }
  }
  snapshot_cursor_ = 0;
  backing_.end_snapshot();
}

}  // namespace mtvm::memory

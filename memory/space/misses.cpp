// What a PagedSpace does when an access finds no entry in its table.

#include <algorithm>
#include <type_traits>
#include <utility>

#include "memory/check.h"
#include "memory/space/paged_space.h"
#include "policies/policy_list.h"

namespace mtvm::memory {

std::byte* Pager::translate_observed(std::uint64_t address, std::size_t cells, Access access) {
  if (diversion_ != nullptr) return diversion_->translate(address, cells, access);
  return access == Access::read ? translate<Access::read, Observation::on>(address, cells)
                                : translate<Access::write, Observation::on>(address, cells);
}

[[gnu::always_inline]] inline std::uintptr_t PagedSpace::map(std::uint64_t page, Access access) {
  const PageRecord& record = records_[page];
  MTVM_CHECK(record.residence != Residence::absent && pool_[record.frame].page == PageId{page},
             "a page is mapped only if it is resident, to the frame that holds it");
  const bool writable = record.residence == Residence::modified;
  if (access == Access::write && !writable) [[unlikely]] {
    return modify_and_map(page);
  }
  const std::uintptr_t entry = table_entry(page);
  read_table_[page] = entry;
  write_table_[page] = writable ? entry : 0;
  return entry;
}

// These two are out of line so that the common miss calls nothing and saves no register.
[[gnu::noinline]] std::uintptr_t PagedSpace::modify_and_map(std::uint64_t page) {
  indivisibly([&] { save_for_snapshot(PageId{page}); });
  records_[page].residence = Residence::modified;
  return map(page, Access::read);
}

[[gnu::noinline]] std::uintptr_t PagedSpace::fault_and_map(std::uint64_t page, Access access) {
  indivisibly([&] { fault(PageId{page}); });
  return map(page, access);
}

// This runs at every change of page, which in the code space is most calls and returns. So it is
// instantiated for each built-in policy, and makes no virtual call.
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
    indivisibly([&] { static_cast<Policy&>(*self.policy_).hit(record.frame); });
  }
  return self.map(page, access);
}

std::uintptr_t PagedSpace::miss_hearing_some(Pager& pager, std::uint64_t page, Access access) {
  auto& self = static_cast<PagedSpace&>(pager);
  const PageRecord& record = self.records_[page];
  if (record.residence == Residence::absent) return self.fault_and_map(page, access);
  if (self.read_table_[page] == 0) self.policy_->hit(record.frame);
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
  if (!self.newest_was_written_) self.write_table_[page] = 0;
  return entry;
}

// Only the newest page is mapped, so every change of page comes here. Any policy may be told of
// every reference, and makes the same choices.
std::uintptr_t PagedSpace::miss_moving(Pager& pager, std::uint64_t page, Access access) {
  auto& self = static_cast<PagedSpace&>(pager);
  self.unmap(self.newest_);
  self.moving_frame_->move_back();
  (self.has_reference_listener() ? miss_listening : miss_hearing_all<policies::Policy>)(pager, page,
                                                                                        access);
  self.moving_frame_->move_out(self.pool_[self.records_[page].frame].data);
  const std::uintptr_t entry = self.read_table_[page] = self.table_entry(page);
  if (self.write_table_[page] != 0) self.write_table_[page] = entry;
  return entry;
}

bool PagedSpace::has_reference_listener() const {
  return std::ranges::any_of(listeners_, &PageListener::wants_references);
}

bool PagedSpace::misses_at_every_change_of_page() const {
  return moving_frame_ || has_reference_listener() || policy_->hearing() == policies::Hearing::all;
}

void PagedSpace::choose_miss_handler() {
  if (moving_frame_) {
    miss_ = miss_moving;
  } else if (has_reference_listener()) {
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

}  // namespace mtvm::memory

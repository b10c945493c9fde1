#pragma once

// Reads a space without making references: no policy hears of it, no frame changes, and it shows in
// no trace and in no counter but `stall_seconds`. Resident pages are read where they are. Others
// are copied to a small buffer, in batches.
//
// A reader that has a loan *keeps* each page that it has to fetch a second time, in borrowed
// memory. So no page is fetched more than twice while the loan can grow, and pages that are read
// only once take no room from the others. After that, a new page replaces a kept one at random:
// unlike any order of use, that still saves some fetches when the pages are visited in a cycle.
//
// Pages are given by number. Nothing may write to the space while a reader exists. Fetching may
// throw StoreError, after which the reader must not be used.

#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "memory/space/memory_loan.h"
#include "memory/space/paged_space.h"

namespace mtvm::memory {

class PageReader {
 public:
  // It reads ahead, and keeps pages, only within `ahead`, which may be empty. The buffer is made at
  // the first fetch. The reader must not be used once the loan is repaid.
  PageReader(PagedSpace& space, std::uint64_t buffer_bytes, PageRange ahead = {},
             MemoryLoan* loan = nullptr);

  // The page, if it is resident, buffered or kept, and otherwise null. Good until the next `plan`.
  [[nodiscard]] const std::byte* at_hand(std::uint64_t page) const;
  // False for a page that is at hand, and for one that has no contents anywhere.
  [[nodiscard]] bool must_fetch(std::uint64_t page) const;

  // Sees to it that the page need not be fetched after the next `fetch_planned`, unless it is
  // resident and a later `plan` borrows its frame. Returns false if it cannot, because another page
  // of this batch has its place in the buffer.
  bool plan(std::uint64_t page);
  // How many pages are worth fetching at once, and whether that many are planned.
  [[nodiscard]] std::uint64_t batch_pages() const;
  [[nodiscard]] bool batch_is_full() const { return planned_.size() >= batch_pages(); }
  void fetch_planned();

  // `at_hand`, after fetching the page if need be. Null if it has no contents.
  const std::byte* read(std::uint64_t page);

  // How many pages have come from the store.
  [[nodiscard]] std::uint64_t pages_fetched() const { return pages_fetched_; }

 private:
  // Room for one page.
  struct Slot {
    std::byte* data = nullptr;
    std::uint64_t page = ~std::uint64_t{0};
    std::uint64_t batch : 48 = 0;  // The last batch that needed it.
    std::uint64_t run_length : 16 =
        0;  // How many neighbouring pages were fetched together with it.
  };
  using SlotIndex = std::uint32_t;
  static constexpr SlotIndex no_slot = ~SlotIndex{0};

  [[nodiscard]] SlotIndex buffer_slot(std::uint64_t page) const {
    return page & (buffer_pages_ - 1);
  }
  [[nodiscard]] bool is_ahead(std::uint64_t page) const {
    return page - number(ahead_.first) < ahead_.count;
  }
  // Where the page was last put, although another may have replaced it since; or `no_slot` if it
  // has not been fetched, or is not one to keep.
  [[nodiscard]] SlotIndex last_slot(std::uint64_t page) const;
  [[nodiscard]] SlotIndex slot_holding(std::uint64_t page) const;
  [[nodiscard]] std::uint64_t run_ending_at(std::uint64_t page) const;
  void plan_run(std::uint64_t first);
  SlotIndex slot_to_keep(std::uint64_t page);

  PagedSpace& space_;
  PageRange ahead_;
  std::uint64_t buffer_pages_;  // A power of two.
  std::unique_ptr<std::byte[]> buffer_;
  // The buffer's slots come first, and a page can go only in the one that its number selects. Those
  // of the kept pages follow.
  std::vector<Slot> slots_;
  std::vector<PageRead> planned_;
  std::uint64_t batch_ = 1;
  std::uint64_t pages_fetched_ = 0;

  MemoryLoan* loan_;
  std::span<std::byte> borrowed_;  // What is not in a slot yet.
  bool loan_is_spent_ = false;
  std::optional<LazyArray<SlotIndex>> last_slots_;  // One more than `last_slot`, for `ahead_`.
  std::minstd_rand victims_;
};

}  // namespace mtvm::memory

#pragma once

// Marking in the evaluator's own process. It makes no references. It marks as far as the resident
// pages allow, and then fetches the pages that work is waiting for, in batches and in page order.
// Pages that it has to come back to are kept, in memory that it borrows from the spaces.

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "memory/space/page_reader.h"
#include "vm/attention.h"
#include "vm/gc/marker.h"

namespace mtvm::vm {

class LocalMark final : private memory::SnapshotPages {
 public:
  // No space may be used while this exists. It adds what it fetches to `pages_fetched`.
  LocalMark(memory::PagedSpace& heap, MarkedSpan span, std::uint64_t buffer_bytes,
            Attention& attention, std::uint64_t& pages_fetched);

  // After Ctrl-C these two throw Interrupted, and leave the spaces as they were.
  // Marks from these as far as the pages at hand allow.
  void add(std::span<const memory::MarkTask> roots);
  // Marks the rest, and gives up the bitmap.
  std::vector<std::uint64_t> finish();

 private:
  [[nodiscard]] unsigned page_shift() const override { return heap_.page_shift(); }
  [[nodiscard]] bool owns(std::uint64_t page) const override;
  const std::uint64_t* read(std::uint64_t page) override;

  void run();
  void defer(const memory::MarkTask& task);
  std::uint64_t next_waiting_page();
  std::vector<std::uint64_t> fetch_waiting_pages();
  void resume_page(std::uint64_t page);

  memory::PagedSpace& heap_;
  MarkedSpan span_;
  std::uint64_t first_page_;
  std::uint64_t page_count_;
  Attention& attention_;
  std::uint64_t& pages_fetched_;
  memory::MemoryLoan loan_;
  memory::PageReader reader_;
  std::vector<std::uint64_t> bitmap_;
  HeapMarker marker_;
  std::vector<memory::MarkTask> given_out_;

  // The tasks that wait for a page. However many there are, pointers take a bit a granule.
  SparseBitmap waiting_pointers_;
  std::multimap<std::uint64_t, std::uint64_t> waiting_cells_;
  SparseBitmap waiting_pages_;
  // A bit for each word of `waiting_pages_` that may have one set, so that a chain that waits for
  // one page at a time does not search the whole heap's bits for each.
  SparseBitmap waiting_words_;
  std::uint64_t waiting_page_count_ = 0;
  std::uint64_t next_page_ = 0;  // Counted from `first_page_`, as in `waiting_pages_`.
};

}  // namespace mtvm::vm

#pragma once

#include <algorithm>
#include <cstring>
#include <map>

#include "memory/store/store.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

// Keeps pages in this process, outside the budget. It is the simplest store to start a new one
// from.
class MemoryStore final : public Store {
 public:
  explicit MemoryStore(const StoreOptions& options) : page_size_(options.page_size) {}

  Ticket read(std::span<const PageRead> pages) override {
    for (const PageRead& request : pages) {
      std::memcpy(request.to, place(request.page), page_size_);
    }
    traffic().bytes_read += pages.size() * page_size_;
    return ++last_ticket_;
  }

  Ticket write(std::span<const PageWrite> pages, Epoch /*epoch*/) override {
    for (const PageWrite& request : pages) {
      std::memcpy(place(request.page), request.from, page_size_);
    }
    traffic().bytes_written += pages.size() * page_size_;
    return ++last_ticket_;
  }

  void drop(PageRange pages, Epoch /*epoch*/) override {
    const std::uint64_t begin = number(pages.first) * page_size_;
    const std::uint64_t end = begin + pages.count * page_size_;
    for (auto extent = extents_.lower_bound(begin - begin % extent_size);
         extent != extents_.end() && extent->first < end; ++extent) {
      extent->second.release(std::max(begin, extent->first) - extent->first, end - extent->first);
    }
  }

  void wait(Ticket /*ticket*/) override {}
  bool is_done(Ticket /*ticket*/) override { return true; }

 private:
  static constexpr std::uint64_t extent_size = 16 * max_page_size;

  std::byte* place(PageId page) {
    const std::uint64_t address = number(page) * page_size_;
    const std::uint64_t offset = address % extent_size;
    return extents_.try_emplace(address - offset, extent_size).first->second.data() + offset;
  }

  std::size_t page_size_;
  // The extents, by their first address. One mapping for the whole sparse space might not fit under
  // `ulimit -v`.
  std::map<std::uint64_t, Mapping> extents_;
  Ticket last_ticket_ = 0;
};

}  // namespace mtvm::memory

#pragma once

#include <cstring>

#include "memory/store/store.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

// Keeps pages in this process, outside the budget. It is the simplest store to start a new one
// from.
class MemoryStore final : public Store {
 public:
  explicit MemoryStore(const StoreOptions& options)
      : page_size_(options.page_size), pages_(options.page_count * page_size_) {}

  Ticket read(std::span<const PageRead> pages) override {
    for (const PageRead& request : pages) {
      std::memcpy(request.to, pages_.data() + offset(request.page), page_size_);
    }
    return ++last_ticket_;
  }

  Ticket write(std::span<const PageWrite> pages, Epoch /*epoch*/) override {
    for (const PageWrite& request : pages) {
      std::memcpy(pages_.data() + offset(request.page), request.from, page_size_);
    }
    return ++last_ticket_;
  }

  void drop(PageRange pages, Epoch /*epoch*/) override {
    pages_.release(offset(pages.first), offset(pages.first) + pages.count * page_size_);
  }

  void wait(Ticket /*ticket*/) override {}

 private:
  [[nodiscard]] std::size_t offset(PageId page) const { return number(page) * page_size_; }

  std::size_t page_size_;
  Mapping pages_;
  Ticket last_ticket_ = 0;
};

}  // namespace mtvm::memory

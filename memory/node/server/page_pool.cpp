#include "memory/node/server/page_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace mtvm::memory::node {

std::byte* PagePool::allocate() {
  const auto pop = [](std::vector<std::byte*>& pages) {
    std::byte* page = pages.back();
    pages.pop_back();
    return page;
  };
  if (!warm_.empty()) {
    unused_ = std::min(unused_, warm_.size() - 1);
    return pop(warm_);
  }
  charge_.add(page_size_);
  if (!cold_.empty()) return pop(cold_);
  return fresh_.take(page_size_);
}

bool PagePool::can_cool() const { return page_size_ >= static_cast<std::size_t>(getpagesize()); }

void PagePool::cool_unused() {
  // The work is limited because the node serves nobody meanwhile.
  constexpr std::size_t most_bytes = 64 << 20;
  cool(std::min(unused_, most_bytes / page_size_));
  unused_ = warm_.size();
}

void PagePool::cool(std::size_t count) {
  if (!can_cool()) return;
  const auto last = warm_.begin() + static_cast<std::ptrdiff_t>(count);
  std::sort(warm_.begin(), last);
  for (auto run = warm_.begin(); run != last;) {
    std::byte* const start = *run;
    std::byte* end = start;
    for (; run != last && *run == end; ++run) end += page_size_;
    madvise(start, end - start, MADV_DONTNEED);
  }
  cold_.insert(cold_.end(), warm_.begin(), last);
  warm_.erase(warm_.begin(), last);
  unused_ -= std::min(unused_, count);
  charge_.remove(count * page_size_);
}

}  // namespace mtvm::memory::node

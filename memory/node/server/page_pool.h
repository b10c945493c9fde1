#pragma once

#include <cstddef>
#include <vector>

#include "memory/node/server/fresh_memory.h"
#include "memory/node/server/quota.h"

namespace mtvm::memory::node {

// Room for one session's pages. The pool has mappings of its own, so destroying it gives everything
// back to the system, and no pointer into it ever leads to another session's bytes. Free room is
// *warm* while it still takes memory and counts against the quota, and *cold* once that memory has
// been given back.
class PagePool {
 public:
  PagePool(std::size_t page_size, Quota& quota) : page_size_(page_size), charge_(quota) {}

  // Throws Refusal.
  std::byte* allocate();
  // The room stays warm, because the pages that a collection drops are soon followed by new writes.
  void free(std::byte* page) { warm_.push_back(page); }

  [[nodiscard]] bool has_warm_room() const { return can_cool() && !warm_.empty(); }
  // These two give warm room back to the system: some of what has lain unused since the last call,
  // or all of it.
  void cool_unused();
  void cool_all() { cool(warm_.size()); }

 private:
  [[nodiscard]] bool can_cool() const;
  void cool(std::size_t count);

  std::size_t page_size_;
  Charge charge_;
  FreshMemory fresh_;
  std::vector<std::byte*> warm_;
  std::vector<std::byte*> cold_;
  // The smallest size of `warm_` since the last `cool_unused`. So many pages were never needed.
  std::size_t unused_ = 0;
};

}  // namespace mtvm::memory::node

#pragma once

#include <cstddef>
#include <vector>

#include "memory/node/server/quota.h"
#include "memory/system/mapping.h"

namespace mtvm::memory::node {

// Room for one session's pages. It has mappings of its own, so its end gives everything back to the
// system, and no pointer into it ever leads to another session's bytes.
class PagePool {
 public:
  PagePool(std::size_t page_size, Quota& quota) : page_size_(page_size), charge_(quota) {}

  // Throws Refusal.
  std::byte* allocate();
  // The room stays warm, and charged, because a collector's drops are soon followed by writes.
  void free(std::byte* page) { warm_.push_back(page); }

  [[nodiscard]] bool has_warm_room() const { return can_cool() && !warm_.empty(); }
  // Give warm room back to the system: some that lay unused since the last call, or all.
  void cool_unused();
  void cool_all() { cool(warm_.size()); }

 private:
  [[nodiscard]] bool can_cool() const;
  void cool(std::size_t count);
  void add_chunk();

  std::size_t page_size_;
  Charge charge_;
  std::vector<Mapping> chunks_;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::vector<std::byte*> warm_;
  std::vector<std::byte*> cold_;
  std::size_t unused_ = 0;  // The lowest that `warm_` has sunk since `cool_unused`.
};

}  // namespace mtvm::memory::node

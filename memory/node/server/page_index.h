#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "memory/node/server/page_shelves.h"
#include "memory/node/server/quota.h"

namespace mtvm::memory::node {

// Page number -> where the page is, in two levels. Entries never move. A client chooses the
// numbers, so the index's own size is charged to the quota.
class PageIndex {
 public:
  explicit PageIndex(Quota& quota) : charge_(quota) {}

  // An empty one if there is no such page.
  [[nodiscard]] StoredPage find(std::uint64_t page) const {
    const std::uint64_t leaf = page / leaf_size;
    return leaf < leaves_.size() && leaves_[leaf] ? (*leaves_[leaf])[page % leaf_size]
                                                  : StoredPage{};
  }

  // The page's entry, which is created empty if need be. Throws Refusal if the quota has no room
  // for it.
  StoredPage& entry(std::uint64_t page) {
    const std::uint64_t leaf = page / leaf_size;
    if (leaf >= leaves_.size()) {
      charge_.add((leaf + 1 - leaves_.size()) * sizeof(std::unique_ptr<Leaf>));
      leaves_.resize(leaf + 1);
    }
    if (!leaves_[leaf]) {
      charge_.add(sizeof(Leaf));
      leaves_[leaf] = std::make_unique<Leaf>();
    }
    return (*leaves_[leaf])[page % leaf_size];
  }

  // The first page in [page, end) that has an entry, or else `end`.
  [[nodiscard]] std::uint64_t next(std::uint64_t page, std::uint64_t end) const {
    const std::uint64_t limit = std::min(end, leaves_.size() * leaf_size);
    while (page < limit && !find(page)) {
      page = leaves_[page / leaf_size] ? page + 1 : (page / leaf_size + 1) * leaf_size;
    }
    return page < limit ? page : end;
  }

 private:
  static constexpr std::size_t leaf_size = 512;
  using Leaf = std::array<StoredPage, leaf_size>;

  Charge charge_;
  std::vector<std::unique_ptr<Leaf>> leaves_;
};

}  // namespace mtvm::memory::node

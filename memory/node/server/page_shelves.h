#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "memory/node/messages.h"
#include "memory/node/server/page_pool.h"

namespace mtvm::memory::node {

// Where a packed page is kept.
struct StoredPage {
  std::byte* room = nullptr;    // For a page that is not compressed. It stays there.
  std::uint64_t slot : 40 = 0;  // For one that is: its place on the shelf for its size.
  std::uint64_t size : 24 = 0;

  explicit operator bool() const { return size != 0; }
};

// Keeps packed pages in the rooms of a PagePool. A page that is not compressed has a room to
// itself. Compressed ones of about the same size lie end to end on a *shelf*, which is a list of
// rooms.
//
// A shelf has no gaps: its last page moves into the slot of one that is removed. So however pages
// come and go, the memory that is charged to the quota is the memory that they need. The shelf then
// updates the moved page's StoredPage, which must therefore stay where it is, except through
// `move`.
class PageShelves {
 public:
  PageShelves(std::size_t page_size, PagePool& pool) : page_size_(page_size), pool_(pool) {}

  // Replaces what the entry held, if anything. Throws Refusal.
  void put(StoredPage& entry, Bytes packed);
  void remove(StoredPage& entry);
  void move(StoredPage& from, StoredPage& to);
  // Good until the next `put` or `remove`.
  [[nodiscard]] PagePieces pieces(const StoredPage& entry) const;

  // How much more memory the pages would take if none were compressed.
  [[nodiscard]] std::uint64_t saved_bytes() const;

 private:
  // Each page is rounded up to the next of so many sizes, which wastes 64 bytes of 4 KiB on
  // average.
  static constexpr std::size_t shelf_count = 32;

  struct Shelf {
    std::vector<std::byte*> rooms;
    std::vector<StoredPage*> entries;  // One for each slot.
  };

  [[nodiscard]] std::size_t shelf_for(std::size_t size) const {
    return (size - 1) * shelf_count / page_size_;
  }
  [[nodiscard]] std::size_t slot_size(std::size_t size) const {
    return (shelf_for(size) + 1) * (page_size_ / shelf_count);
  }
  void copy_to_slot(const StoredPage& entry, const PagePieces& packed);

  std::size_t page_size_;
  PagePool& pool_;
  std::array<Shelf, shelf_count> shelves_;
};

}  // namespace mtvm::memory::node

#include "memory/node/server/page_shelves.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "memory/check.h"

namespace mtvm::memory::node {

void PageShelves::put(StoredPage& entry, Bytes packed) {
  MTVM_CHECK(!packed.empty() && packed.size() <= page_size_, "a packed page's length was checked");
  if (packed.size() == page_size_) {
    if (entry.room == nullptr) {
      remove(entry);
      entry = {.room = pool_.allocate(), .size = page_size_};
    }
    std::memcpy(entry.room, packed.data(), page_size_);
    return;
  }
  if (!entry || entry.room != nullptr || shelf_for(entry.size) != shelf_for(packed.size())) {
    remove(entry);
    Shelf& shelf = shelves_[shelf_for(packed.size())];
    if ((shelf.entries.size() + 1) * slot_size(packed.size()) > shelf.rooms.size() * page_size_) {
      shelf.rooms.push_back(pool_.allocate());
    }
    shelf.entries.push_back(&entry);
    entry.slot = shelf.entries.size() - 1;
  }
  entry.size = packed.size();
  copy_to_slot(entry, {packed});
}

void PageShelves::remove(StoredPage& entry) {
  if (entry.room != nullptr) {
    pool_.free(entry.room);
  } else if (entry) {
    Shelf& shelf = shelves_[shelf_for(entry.size)];
    MTVM_CHECK(shelf.entries[entry.slot] == &entry, "a shelf knows each of its pages' entries");
    if (StoredPage& last = *shelf.entries.back(); &last != &entry) {
      const PagePieces moving = pieces(last);
      last.slot = entry.slot;
      shelf.entries[entry.slot] = &last;
      copy_to_slot(last, moving);
    }
    shelf.entries.pop_back();
    if (shelf.entries.size() * slot_size(entry.size) <= (shelf.rooms.size() - 1) * page_size_) {
      pool_.free(shelf.rooms.back());
      shelf.rooms.pop_back();
    }
  }
  entry = {};
}

void PageShelves::move(StoredPage& from, StoredPage& to) {
  MTVM_CHECK(from && !to, "a page moves to an empty entry");
  to = std::exchange(from, {});
  if (to.room == nullptr) shelves_[shelf_for(to.size)].entries[to.slot] = &to;
}

PagePieces PageShelves::pieces(const StoredPage& entry) const {
  if (entry.room != nullptr) return {Bytes{entry.room, page_size_}};
  const std::vector<std::byte*>& rooms = shelves_[shelf_for(entry.size)].rooms;
  const std::size_t size = entry.size;
  const std::size_t start = entry.slot * slot_size(size);
  const std::size_t offset = start % page_size_;
  const Bytes first{rooms[start / page_size_] + offset, std::min(size, page_size_ - offset)};
  if (first.size() == size) return {first};
  return {first, Bytes{rooms[start / page_size_ + 1], size - first.size()}};
}

void PageShelves::copy_to_slot(const StoredPage& entry, const PagePieces& packed) {
  const std::vector<std::byte*>& rooms = shelves_[shelf_for(entry.size)].rooms;
  std::size_t next = entry.slot * slot_size(entry.size);
  for (Bytes rest : packed) {
    while (!rest.empty()) {
      const std::size_t count = std::min(rest.size(), page_size_ - next % page_size_);
      std::memcpy(rooms[next / page_size_] + next % page_size_, rest.data(), count);
      rest = rest.subspan(count);
      next += count;
    }
  }
}

std::uint64_t PageShelves::saved_bytes() const {
  std::uint64_t rooms = 0;
  for (const Shelf& shelf : shelves_) rooms += shelf.entries.size() - shelf.rooms.size();
  return rooms * page_size_;
}

}  // namespace mtvm::memory::node

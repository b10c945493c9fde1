#pragma once

// The pages of the symbol space that hold symbols, or those that hold record types. An item starts
// on a granule, with a word whose low half says how many bytes follow it. Items never move.
//
// The holes that a sweep leaves are linked through their own first words, in one list for each
// size, so they take no local memory. Everything here may fault on the symbol space.

#include <cstdint>
#include <functional>
#include <map>

#include "vm/spaces/heap/bitmap.h"

namespace mtvm::vm {

class SymbolSpace;

class NameArea {
 public:
  // With `poisons`, a sweep overwrites what it frees.
  NameArea(SymbolSpace& space, bool poisons) : space_(space), poisons_(poisons) {}

  // The address of a new item whose first word is `head`. Throws Error if the space is full.
  std::uint64_t add(std::uint64_t head);
  // Frees each item whose first granule has no bit in `live`, and gives back the pages that this
  // empties. Calls `visit`, if there is one, with the address of each of the others.
  void sweep(const Bits& live, const std::function<void(std::uint64_t)>& visit = {});
  [[nodiscard]] std::uint64_t used_bytes() const { return used_bytes_; }

 private:
  void open_hole(std::uint64_t size);
  void add_hole(std::uint64_t begin, std::uint64_t end);
  void free_range(std::uint64_t begin, std::uint64_t end);

  SymbolSpace& space_;
  bool poisons_;
  std::uint64_t next_ = 0;  // The hole that is being filled.
  std::uint64_t end_ = 0;
  std::map<std::uint64_t, std::uint64_t> holes_;  // The first of each size. Zero ends a list.
  SparseBitmap pages_{0};
  std::uint64_t page_end_ = 0;  // `pages_` has no bit from here on.
  std::uint64_t used_bytes_ = 0;
};

}  // namespace mtvm::vm

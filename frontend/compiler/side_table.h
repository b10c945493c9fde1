#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "frontend/core/arena.h"

namespace mtvm::frontend {

// What one pass knows of each variable, lambda or other node. The nodes themselves hold nothing for
// a pass. An entry stays at its address for as long as the table lives.
//
// The passes look here at nearly every node, so this is an open-addressed table that starts inline.
// With std::pmr::unordered_map in its place, compiling takes 1% more instructions.
template <class Node, class Entry>
class SideTable {
 public:
  // Adds a default entry if there is none.
  Entry& operator[](const Node* node) {
    if (Entry* known = find(node)) return *known;
    if (2 * ++count_ > slots_.size()) grow();
    return *(slot_of(node) = {node, arena_.make<Entry>()}).entry;
  }
  // Null if there is none.
  Entry* find(const Node* node) { return slot_of(node).entry; }

 private:
  struct Slot {
    const Node* node;
    Entry* entry;
  };

  // The node's slot, or the empty one that it would take.
  Slot& slot_of(const Node* node) {
    constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
    for (std::uint64_t probe = reinterpret_cast<std::uintptr_t>(node) * golden_ratio >> 32;;
         ++probe) {
      Slot& slot = slots_[probe & (slots_.size() - 1)];
      if (slot.node == node || slot.node == nullptr) return slot;
    }
  }
  void grow() {
    for (const Slot& slot : std::exchange(slots_, arena_.array<Slot>(4 * slots_.size()))) {
      if (slot.node != nullptr) slot_of(slot.node) = slot;
    }
  }

  core::Arena arena_;
  std::array<Slot, 32> first_slots_{};
  std::span<Slot> slots_ = first_slots_;  // Their number is a power of two.
  std::size_t count_ = 0;
};

}  // namespace mtvm::frontend

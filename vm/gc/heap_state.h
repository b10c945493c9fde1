#pragma once

// What the heap shares with the collector. It is kept out of vm/spaces/heap.h, which everything
// includes.

#include <cstdint>
#include <functional>

#include "vm/gc/old_space.h"
#include "vm/gc/options.h"
#include "vm/gc/remembered_set.h"
#include "vm/spaces/heap.h"

namespace mtvm::vm {

// Fills dead space under stress. It is neither a value nor the header of any kind.
inline constexpr Value poison = Value::from_bits(0xdead'dead'dead'deff);

struct Heap::State {
  State(memory::Pager& pager, Attention& requests, const CollectorOptions& settings);

  Attention& attention;
  CollectorOptions options;  // The nursery is at most a quarter of the heap.
  OldSpace old;
  RememberedSet remembered;

  std::uint64_t nursery_begin = 0;  // Zero, except under stress.
  std::uint64_t nursery_bytes;      // How much of the nursery is filled before the next collection.
  // If set, is told of allocation a little at a time, to keep pace with it. It must make no
  // reference.
  std::function<void(std::uint64_t bytes)> background_work;
  // What may be allocated before the next collection, in the nursery and as large objects.
  std::uint64_t allowance;
  std::uint64_t large_bytes = 0;
  std::uint64_t counted_top = 0;  // `allocations` includes what lies below this.
};

}  // namespace mtvm::vm

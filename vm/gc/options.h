#pragma once

#include <cstdint>

namespace mtvm::vm {

struct CollectorOptions {
  bool enabled = true;
  std::uint64_t nursery_size = std::uint64_t{4} << 20;
  std::uint64_t max_heap = std::uint64_t{4} << 30;
  // Collects at every chance, poisons dead space and verifies the heap.
  bool stress = false;
};

// Address space is free, so each generation has room for several times the limit: for garbage that
// awaits a collection, for holes, and for a handler to run in. Sizes are whole pages of any size.
constexpr std::uint64_t young_capacity(const CollectorOptions& options) {
  constexpr std::uint64_t unit = std::uint64_t{16} << 20;
  return (2 * options.max_heap / unit + 2) * unit;
}

// The size of the heap's address space.
constexpr std::uint64_t heap_capacity(const CollectorOptions& options) {
  return (options.enabled ? 4 : 1) * young_capacity(options);
}

}  // namespace mtvm::vm

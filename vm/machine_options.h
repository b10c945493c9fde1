#pragma once

#include <cstdint>

#include "memory/options.h"

namespace mtvm::vm {

struct CollectorOptions {
  bool enabled = true;
  std::uint64_t nursery_size = std::uint64_t{4} << 20;
  std::uint64_t max_heap = std::uint64_t{4} << 30;
  // Collects at every chance, poisons dead space and verifies the heap.
  bool stress = false;
};

enum class NativeCode : std::uint8_t {
  off,
  on,
  eager,  // For testing: all code from its first call, even where that is slower.
};

struct MachineOptions {
  memory::MemoryOptions memory{};
  CollectorOptions collector{};
  std::uint64_t max_stack = std::uint64_t{1} << 30;
  std::uint64_t seed = 1;  // For `random`.
  NativeCode native = NativeCode::on;
  bool writes_perf_map = false;
};

}  // namespace mtvm::vm

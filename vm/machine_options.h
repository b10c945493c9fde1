#pragma once

#include <cstdint>

#include "memory/options.h"
#include "vm/gc/options.h"

namespace mtvm::vm {

struct MachineOptions {
  memory::MemoryOptions memory{};
  CollectorOptions collector{};
  std::uint64_t max_stack = std::uint64_t{1} << 30;
  std::uint64_t seed = 1;  // For `random`.
};

}  // namespace mtvm::vm

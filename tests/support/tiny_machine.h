#pragma once

// A machine that pages and collects after very little work, driven from C++.

#include <cstdint>

#include "vm/gc/collector.h"
#include "vm/machine.h"
#include "vm/machine_options.h"

namespace mtvm::testing {

inline constexpr std::uint64_t kibibyte = 1024;
inline constexpr std::uint64_t mebibyte = 1024 * kibibyte;

// Zero frames leaves them to the budget.
inline vm::MachineOptions tiny_machine(std::uint64_t frames, std::size_t page_size = 256) {
  vm::MachineOptions options;
  options.collector.nursery_size = 4 * kibibyte;
  options.collector.max_heap = 64 * mebibyte;
  for (memory::SpaceOptions& space : options.memory.spaces) {
    space = {.frames = frames, .page_size = page_size, .store = "memory"};
  }
  return options;
}

inline void safe_point(vm::Machine& machine) {
  if (machine.attention().take(vm::Attention::collection)) {
    machine.collector().collect(vm::Collector::Extent::due);
  }
}

// Conses `count` numbers onto the list in `cell`, with a safe point after each.
inline void grow_list(vm::Machine& machine, vm::Cell cell, std::int64_t count) {
  for (std::int64_t number = 0; number < count; ++number) {
    machine.symbols().store(
        cell, machine.heap().cons(vm::Value::fixnum(number), machine.symbols().load(cell)));
    safe_point(machine);
  }
}

}  // namespace mtvm::testing

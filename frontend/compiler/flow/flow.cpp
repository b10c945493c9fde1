#include "frontend/compiler/flow/flow.h"

#include <bit>

namespace mtvm::frontend {

using vm::Operation;

RegisterSet registers_read(const Operation& operation) {
  if (!operation.is_instruction()) return 0;
  return vm::registers_read(operation.instruction,
                            std::bit_cast<vm::Instruction>(operation.listed));
}

RegisterSet registers_written(const Operation& operation) {
  return operation.is_instruction() ? vm::registers_written(operation.instruction) : 0;
}

std::vector<std::size_t> branch_targets(std::span<const Operation> code, LabelPlaces& places) {
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (code[index].role != Operation::Role::label) continue;
    const auto label = static_cast<std::size_t>(code[index].label);
    if (label >= places.size()) places.resize(2 * label);
    places[label] = index;
  }
  std::vector<std::size_t> targets(code.size(), code.size());
  for (std::size_t index = 0; index < code.size(); ++index) {
    const Operation& operation = code[index];
    if (operation.role == Operation::Role::patch_site ||
        (operation.is_instruction() && operation.format().branches())) {
      targets[index] = places[static_cast<std::size_t>(operation.label)];
    }
  }
  return targets;
}

std::vector<RegisterSet> live_after(std::span<const Operation> code, LabelPlaces& places) {
  const std::vector<std::size_t> targets = branch_targets(code, places);
  std::vector<RegisterSet> read(code.size());
  std::vector<RegisterSet> kept(code.size());
  for (std::size_t index = 0; index < code.size(); ++index) {
    read[index] = registers_read(code[index]);
    kept[index] = ~registers_written(code[index]);
  }
  std::vector<RegisterSet> after(code.size());
  std::vector<RegisterSet> before(code.size() + 1);
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t index = code.size(); index-- > 0;) {
      const bool goes_on =
          !code[index].is_instruction() || !code[index].format().has(vm::Feature::dead_end);
      after[index] = (goes_on ? before[index + 1] : 0) | before[targets[index]];
      const RegisterSet live = read[index] | (after[index] & kept[index]);
      changed = changed || live != before[index];
      before[index] = live;
    }
  }
  return after;
}

}  // namespace mtvm::frontend

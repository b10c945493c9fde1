
#include "frontend/compiler/flow/flow.h"

namespace mtvm::frontend {
namespace {

using vm::Opcode;
using vm::Operation;
using Role = Operation::Role;

// The entry's label, the Entry and the body's label, all of which other routines may name.
constexpr std::size_t prologue_length = 3;

// The first operation from `index` on that is no label.
std::size_t past_labels(std::span<const Operation> code, std::size_t index) {
  while (index < code.size() &&
         (code[index].role == Role::label || code[index].role == Role::removed)) {
    ++index;
  }
  return index;
}

void shorten_chains(std::vector<Operation>& code, std::vector<std::size_t>& targets) {
  // Where a jump to each place ends up. Forward jumps are settled first, so chains cost one step.
  std::vector<std::size_t> final_label(code.size() + 1, code.size());
  for (std::size_t index = code.size(); index-- > 0;) {
    if (code[index].is(Opcode::Jump)) {
      const std::size_t target = targets[index];
      final_label[index] = target > index ? final_label[target] : target;
    } else if (code[index].role == Role::label) {
      final_label[index] = final_label[index + 1] < code.size() ? final_label[index + 1] : index;
    }
  }
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (targets[index] == code.size()) continue;
    targets[index] = final_label[targets[index]];
    code[index].label = code[targets[index]].label;
  }
}

void remove_unreachable(std::vector<Operation>& code, const std::vector<std::size_t>& targets) {
  std::vector<bool> is_reached(code.size());
  std::vector<std::size_t> starts{0};
  while (!starts.empty()) {
    std::size_t index = starts.back();
    starts.pop_back();
    for (; index < code.size() && !is_reached[index]; ++index) {
      is_reached[index] = true;
      if (targets[index] < code.size()) starts.push_back(targets[index]);
      if (code[index].is_instruction() && code[index].format().has(vm::Feature::dead_end)) break;
    }
  }
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (!is_reached[index]) code[index].role = Role::removed;
  }
}

void remove_unused_labels(std::vector<Operation>& code, LabelPlaces& places) {
  std::erase_if(code, [](const Operation& operation) { return operation.role == Role::removed; });
  std::vector<bool> is_used(code.size() + 1);
  for (const std::size_t target : branch_targets(code, places)) is_used[target] = true;
  for (std::size_t index = prologue_length; index < code.size(); ++index) {
    if (code[index].role == Role::label && !is_used[index]) code[index].role = Role::removed;
  }
  std::erase_if(code, [](const Operation& operation) { return operation.role == Role::removed; });
}

void remove_short_jumps(std::vector<Operation>& code, LabelPlaces& places) {
  const std::vector<std::size_t> targets = branch_targets(code, places);
  const auto leads_past = [&](std::size_t branch, std::size_t index) {
    return targets[branch] > index && targets[branch] < past_labels(code, index + 1);
  };
  for (std::size_t index = code.size(); index-- > 1;) {
    if (!code[index].is(Opcode::Jump)) continue;
    Operation& previous = code[index - 1];
    if (leads_past(index, index)) {
      code[index].role = Role::removed;
    } else if (previous.is_instruction() && previous.format().has(vm::Feature::test) &&
               leads_past(index - 1, index)) {
      // A branch around a jump is the opposite branch.
      previous.instruction.d ^= 1;
      previous.label = code[index].label;
      code[index].role = Role::removed;
    }
  }
}

}  // namespace

void tidy_jumps(std::vector<Operation>& code, LabelPlaces& places) {
  std::vector<std::size_t> targets = branch_targets(code, places);
  shorten_chains(code, targets);
  remove_unreachable(code, targets);
  remove_unused_labels(code, places);
  remove_short_jumps(code, places);
  remove_unused_labels(code, places);
}

}  // namespace mtvm::frontend

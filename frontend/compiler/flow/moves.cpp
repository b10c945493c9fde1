#include "frontend/compiler/flow/flow.h"

namespace mtvm::frontend {
namespace {

using vm::Opcode;
using vm::Operation;

constexpr std::size_t farthest_definition = 16;

// It writes a register and changes nothing else, so such instructions may pass one another.
bool only_computes(const Operation& operation) {
  const vm::OpcodeTraits& format = operation.format();
  return format.writes() && !format.is_call() && !format.has(vm::Feature::register_list) &&
         (!format.has(vm::Feature::primitive_number) || operation.calls_pure_primitive);
}

bool ends_block(const Operation& operation) {
  return !operation.is_instruction() || operation.format().branches() ||
         operation.format().is_call() || operation.format().has(vm::Feature::dead_end);
}

// For a Move whose source is then dead. Makes the instruction that computed the source write the
// Move's destination: where it is, or else in the Move's place.
void absorb_move(std::vector<Operation>& code, std::size_t move) {
  const std::uint8_t destination = code[move].instruction.a;
  const RegisterSet source = only_register(code[move].instruction.b);
  RegisterSet read = 0;
  RegisterSet written = 0;
  bool all_only_compute = true;
  for (std::size_t index = move; index-- > 0 && move - index <= farthest_definition;) {
    Operation& operation = code[index];
    if (operation.role == Operation::Role::removed) continue;
    if (ends_block(operation)) return;
    all_only_compute = all_only_compute && only_computes(operation);
    if (registers_written(operation) == source) {
      if (((read | written) & only_register(destination)) == 0) {
        operation.instruction.a = destination;
        code[move].role = Operation::Role::removed;
      } else if (all_only_compute && (registers_read(operation) & written) == 0) {
        operation.instruction.a = destination;
        code[move] = operation;
        operation.role = Operation::Role::removed;
      }
      return;
    }
    read |= registers_read(operation);
    written |= registers_written(operation);
    if ((read & source) != 0) return;
  }
}

}  // namespace

void remove_moves(std::vector<Operation>& code, LabelPlaces& places) {
  // No change alters what is live after the Move that it removes.
  const std::vector<RegisterSet> live = live_after(code, places);
  for (std::size_t index = 0; index < code.size(); ++index) {
    Operation& operation = code[index];
    const bool cannot_fail = operation.is(Opcode::Move) || operation.is(Opcode::Constant) ||
                             operation.is(Opcode::LongConstant) || operation.is(Opcode::Load);
    if (cannot_fail && (live[index] & registers_written(operation)) == 0) {
      operation.role = Operation::Role::removed;
    } else if (operation.is(Opcode::Move) && (live[index] & registers_read(operation)) == 0) {
      absorb_move(code, index);
    }
  }
  std::erase_if(code, [](const Operation& operation) {
    return operation.role == Operation::Role::removed ||
           (operation.is(Opcode::Move) && operation.instruction.a == operation.instruction.b);
  });
}

}  // namespace mtvm::frontend

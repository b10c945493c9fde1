#include <limits>

#include "frontend/compiler/flow/flow.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {

using vm::Opcode;
using vm::Operation;

namespace {

// Which operand of the consumer, if any, is the only use of the producer's result. The loader can
// then pass it in a machine register. `live` is what may be read after the consumer.
vm::Link link_between(const Operation& producer, const Operation& consumer, RegisterSet live) {
  if (!producer.format().writes() || producer.format().is_call()) return vm::Link::none;
  const std::uint8_t result = producer.instruction.a;
  const vm::Instruction& instruction = consumer.instruction;
  const vm::OpcodeTraits& format = consumer.format();
  // The collector may read any register below a call's record.
  if ((live & ~registers_written(consumer) & only_register(result)) != 0 ||
      (format.is_call() && result <= instruction.a + instruction.b) ||
      (instruction.opcode == Opcode::TailCallClosure && result < instruction.b)) {
    return vm::Link::none;
  }
  const std::array fields{instruction.a, instruction.b, instruction.c, instruction.d};
  std::size_t uses = 0;
  std::size_t field = 0;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (format.fields[index] != 'r' || fields[index] != result) continue;
    ++uses;
    field = index;
  }
  constexpr std::array links{vm::Link::a, vm::Link::b, vm::Link::c, vm::Link::none};
  return uses == 1 ? links[field] : vm::Link::none;
}

}  // namespace

void record_liveness(std::vector<Operation>& code, LabelPlaces& places) {
  const std::vector<RegisterSet> live = live_after(code, places);
  std::vector<Operation> described;
  described.reserve(code.size());
  std::size_t previous = std::numeric_limits<std::size_t>::max();
  for (std::size_t index = 0; index < code.size(); ++index) {
    Operation operation = code[index];
    if (operation.is_instruction() && operation.format().is_call()) {
      const unsigned base = operation.instruction.a;
      operation.data =
          vm::ReturnWord{{}, base + 1, live[index] & registers_below(base)}.cell().bits();
      const RegisterSet stale = registers_below(base) & ~live[index] & ~registers_read(operation);
      for (unsigned first = vm::ReturnWord::mask_width; first < base; first += 32) {
        Operation clear{
            .instruction = {.opcode = Opcode::Clear, .a = static_cast<std::uint8_t>(first)}};
        clear.instruction.set_wide(static_cast<std::int32_t>(stale >> first));
        if (clear.instruction.wide() == 0) continue;
        previous = described.size();
        described.push_back(clear);
      }
    }
    if (operation.is_instruction()) {
      if (previous < described.size()) {
        operation.link = link_between(described[previous], operation, live[index]);
      }
      previous = described.size();
    }
    described.push_back(operation);
  }
  code = std::move(described);
}

}  // namespace mtvm::frontend

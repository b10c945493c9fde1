#include <algorithm>
#include <limits>

#include "frontend/compiler/flow.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {

using vm::Opcode;
using vm::Operation;

namespace {

constexpr RegisterSet registers_below(unsigned end) {
  return end >= vm::Stack::max_register_limit ? ~RegisterSet{0} : only_register(end) - 1;
}

constexpr RegisterSet register_range(unsigned first, unsigned count) {
  return registers_below(first + count) & ~registers_below(first);
}

// `live` is what may be read after the consumer.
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

RegisterSet registers_read(const Operation& operation) {
  if (!operation.is_instruction()) return 0;
  const vm::Instruction& instruction = operation.instruction;
  const vm::OpcodeTraits& format = operation.format();
  const std::array fields{instruction.a, instruction.b, instruction.c, instruction.d};
  RegisterSet read = 0;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (format.fields[index] == 'r') read |= only_register(fields[index]);
  }
  if (format.has('l')) {
    for (std::size_t index = 0; index < instruction.c; ++index) {
      read |= only_register(operation.listed[index]);
    }
  }
  if (format.is_call()) return read | register_range(instruction.a + 1U, instruction.b);
  switch (instruction.opcode) {
    case Opcode::PrimitiveN: return register_range(instruction.b, instruction.c);
    case Opcode::TailCall:
    case Opcode::TailCallClosure: return read | registers_below(instruction.b);
    default: return read;
  }
}

RegisterSet registers_written(const Operation& operation) {
  if (!operation.is_instruction() || !operation.format().writes()) return 0;
  return operation.format().is_call() ? ~registers_below(operation.instruction.a)
                                      : only_register(operation.instruction.a);
}

std::vector<std::size_t> branch_targets(std::span<const Operation> code) {
  std::vector<std::pair<vm::Label, std::size_t>> labels;
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (code[index].role == Operation::Role::label) labels.emplace_back(code[index].label, index);
  }
  std::ranges::sort(labels);
  std::vector<std::size_t> targets(code.size(), code.size());
  for (std::size_t index = 0; index < code.size(); ++index) {
    const Operation& operation = code[index];
    if (operation.role == Operation::Role::patch_site ||
        (operation.is_instruction() && operation.format().branches())) {
      targets[index] =
          std::ranges::lower_bound(labels, std::pair{operation.label, std::size_t{0}})->second;
    }
  }
  return targets;
}

std::vector<RegisterSet> live_after(std::span<const Operation> code) {
  const std::vector<std::size_t> targets = branch_targets(code);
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
      const bool goes_on = !code[index].is_instruction() || !code[index].format().has('x');
      after[index] = (goes_on ? before[index + 1] : 0) | before[targets[index]];
      const RegisterSet live = read[index] | (after[index] & kept[index]);
      changed = changed || live != before[index];
      before[index] = live;
    }
  }
  return after;
}

void record_liveness(std::vector<Operation>& code) {
  const std::vector<RegisterSet> live = live_after(code);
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

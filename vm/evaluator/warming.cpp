#include "vm/evaluator/steps/steps.h"
#include "vm/evaluator/tiering.h"

namespace mtvm::vm {
namespace {

constexpr bool is_arithmetic(Opcode opcode) {
  return opcode == Opcode::Primitive1 || (opcode >= Opcode::Add && opcode <= Opcode::Divide) ||
         (opcode >= Opcode::IfEqual && opcode <= Opcode::IfNotBelow);
}

}  // namespace

void Tiering::note_operands(native::Note& note, Opcode opcode) const {
  if (!is_arithmetic(opcode)) return;
  const std::array fields{registers_.pc->a, registers_.pc->b, registers_.pc->c};
  std::size_t position = 0;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    if (traits(opcode).fields[field] != 'r') continue;
    note.operands[position++] = native::type_by_tag(registers_.record[fields[field]]);
  }
}

template <Opcode opcode>
[[gnu::flatten]] bool Tiering::step_for(Tiering& self) {
  using enum Opcode;
  constexpr OpcodeTraits format = traits(opcode);
  Registers& registers = self.registers_;
  const Instruction* start = registers.pc;
  native::Note& note = self.notebook_[registers.address()];
  self.note_operands(note, opcode);

  Tally unused;
  steps::Processor<memory::Observation::off> cpu{self.machine_, unused, registers};
  const bool is_done = cpu.run<step_of(opcode)>();
  registers = cpu.registers();
  if constexpr (opcode == CallClosure || opcode == TailCallClosure) {
    if (is_done) {
      note.note_callee(registers.address() + -static_cast<int>(traits(Entry).words));
    } else if (registers.pc->opcode == Entry) {
      note.note_callee(registers.address());
    }
  }
  if (!is_done) self.evaluator_.slow_step(unfused(registers.pc->opcode));

  if constexpr (format.has(Feature::test)) note.note_outcome(registers.pc != start + format.words);
  if constexpr (opcode == Loop) return registers.pc != start + format.words;
  return format.is_call() || (format.has(Feature::dead_end) && opcode != Jump);
}

bool Tiering::step() {
  static constexpr std::array<bool (*)(Tiering&), opcode_traits.size()> each_step{
#define MTVM_OPCODE(name, format, primitive) &step_for<Opcode::name>,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
  };
  if constexpr (checked_build) evaluator_.check_registers(registers_);
  return each_step[static_cast<std::size_t>(unfused(registers_.pc->opcode))](*this);
}

}  // namespace mtvm::vm

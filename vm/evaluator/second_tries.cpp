#include "vm/evaluator/second_tries.h"

#include <array>

#include "vm/evaluator/steps/boxed_numbers.h"
#include "vm/evaluator/steps/entries.h"
#include "vm/evaluator/steps/objects.h"

namespace mtvm::vm {
namespace {

template <memory::Observation observation, Opcode opcode>
[[gnu::flatten]] bool retry(Machine& machine, Tally& tally, Registers& registers) {
  steps::Processor<observation> cpu{machine, tally, registers};
  const bool is_done = cpu.template retry<opcode>();
  // Only a call moves elsewhere in the code, and it may do so before it gives up.
  if (opcode == Opcode::Entry) {
    registers = cpu.registers();
  } else {
    registers.pc = cpu.pc();
  }
  return is_done;
}

}  // namespace

template <memory::Observation observation>
bool second_try(Machine& machine, Tally& tally, Registers& registers, Opcode opcode) {
  static constexpr std::array retries{
#define MTVM_OPCODE(name, format, primitive) &retry<observation, Opcode::name>,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
  };
  return retries[static_cast<std::size_t>(opcode)](machine, tally, registers);
}

template bool second_try<memory::Observation::off>(Machine&, Tally&, Registers&, Opcode);
template bool second_try<memory::Observation::on>(Machine&, Tally&, Registers&, Opcode);

}  // namespace mtvm::vm

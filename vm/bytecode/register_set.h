#pragma once

// Which registers of its record an instruction reads and writes.

#include <array>
#include <cstdint>
#include <limits>

#include "vm/bytecode/opcode.h"

namespace mtvm::vm {

// One bit for each register.
using RegisterSet = std::uint64_t;

constexpr RegisterSet only_register(unsigned index) { return RegisterSet{1} << index; }
constexpr RegisterSet registers_below(unsigned end) {
  return end >= std::numeric_limits<RegisterSet>::digits ? ~RegisterSet{0} : only_register(end) - 1;
}
constexpr RegisterSet register_range(unsigned first, unsigned count) {
  return registers_below(first + count) & ~registers_below(first);
}

// The opcode is not fused. `list` is the instruction's word that lists registers, if it has one.
inline RegisterSet registers_read(Instruction instruction, Instruction list) {
  const OpcodeTraits& format = traits(instruction.opcode);
  const std::array fields{instruction.a, instruction.b, instruction.c, instruction.d};
  RegisterSet read = 0;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (format.fields[index] == 'r') read |= only_register(fields[index]);
  }
  if (format.has(Feature::register_list)) {
    for (std::size_t index = 0; index < instruction.c; ++index) {
      read |= only_register(list.listed_register(index));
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

inline RegisterSet registers_written(Instruction instruction) {
  const OpcodeTraits& format = traits(instruction.opcode);
  if (instruction.opcode == Opcode::Clear) {
    return RegisterSet{instruction.address()} << instruction.a;
  }
  if (!format.writes()) return 0;
  return format.is_call() ? ~registers_below(instruction.a) : only_register(instruction.a);
}

}  // namespace mtvm::vm

#pragma once

#include <string>

#include "vm/spaces/code_space.h"

namespace mtvm::vm {

class Machine;

// These read the code space, and so count as references to it. A `+` marks an instruction whose
// opcode is fused with what follows. One that no new call can reach is shown without its operands.

// One clause, a line for each instruction.
std::string disassemble(Machine& machine, const CodeSpace::Procedure& procedure);
// Every clause of a closure.
std::string disassemble(Machine& machine, Value closure);

}  // namespace mtvm::vm

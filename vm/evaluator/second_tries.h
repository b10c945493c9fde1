#pragma once

// Between an instruction's step and its slow path. Inlined after the `switch`, the second tries
// cost it the machine register for the frame pointer, and sieve.scm a tenth of its speed.

#include "memory/pager.h"
#include "vm/bytecode/opcode.h"
#include "vm/evaluator/registers.h"
#include "vm/machine.h"

namespace mtvm::vm {

// Runs the instruction at `registers.pc`, whose unfused opcode this is, under the rules for a step
// (steps/processor.h). False if it still needs its slow path.
template <memory::Observation observation>
bool second_try(Machine& machine, Tally& tally, Registers& registers, Opcode opcode);

}  // namespace mtvm::vm

#pragma once

// Passes over the operations of one routine, which starts with a label, its Entry and another
// label.

#include <cstdint>
#include <span>
#include <vector>

#include "vm/bytecode/operation.h"

namespace mtvm::frontend {

// One bit for each register.
using RegisterSet = std::uint64_t;

constexpr RegisterSet only_register(unsigned index) { return RegisterSet{1} << index; }
RegisterSet registers_read(const vm::Operation& operation);
RegisterSet registers_written(const vm::Operation& operation);

// For an operation that can go to a label of the routine, the label's index; else the routine's
// size.
std::vector<std::size_t> branch_targets(std::span<const vm::Operation> code);

// liveness.cpp: the registers that may be read after each operation.
std::vector<RegisterSet> live_after(std::span<const vm::Operation> code);

// liveness.cpp: gives each call its ReturnWord, and each instruction its Link. This comes last.
void record_liveness(std::vector<vm::Operation>& code);

// jumps.cpp: shortens chains of jumps, and removes code that nothing reaches and unused labels.
void tidy_jumps(std::vector<vm::Operation>& code);

// moves.cpp: computes values where they are wanted, rather than moving them there.
void remove_moves(std::vector<vm::Operation>& code);

}  // namespace mtvm::frontend

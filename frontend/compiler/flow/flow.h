#pragma once

// The passes over the operations of one routine, and what they need to know of how control and
// values flow through it. A routine starts with a label, its Entry and another label.

#include <cstdint>
#include <span>
#include <vector>

#include "vm/bytecode/register_set.h"
#include "vm/code/operation.h"

namespace mtvm::frontend {

using vm::only_register;
using vm::registers_below;
using vm::RegisterSet;

RegisterSet registers_read(const vm::Operation& operation);
RegisterSet registers_written(const vm::Operation& operation);

// Working space for these functions: the index of each label in its routine. All the routines of an
// object share one, so that each costs time only for its own labels.
using LabelPlaces = std::vector<std::size_t>;

// For an operation that can go to a label of the routine, the label's index; else the routine's
// size.
std::vector<std::size_t> branch_targets(std::span<const vm::Operation> code, LabelPlaces& places);

// The registers that may be read after each operation.
std::vector<RegisterSet> live_after(std::span<const vm::Operation> code, LabelPlaces& places);

// The passes, in order. Each has a file.

// Shortens chains of jumps, and removes code that nothing reaches and unused labels.
void tidy_jumps(std::vector<vm::Operation>& code, LabelPlaces& places);
// Computes values where they are wanted, rather than moving them there.
void remove_moves(std::vector<vm::Operation>& code, LabelPlaces& places);
// Gives each call its ReturnWord, and each instruction its Link.
void record_liveness(std::vector<vm::Operation>& code, LabelPlaces& places);

}  // namespace mtvm::frontend

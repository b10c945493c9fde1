#pragma once

#include <vector>

#include "vm/code/operation.h"

namespace mtvm::frontend {

// Computes values where they are wanted, rather than moving them there.
void remove_moves(std::vector<vm::Operation>& code);

}  // namespace mtvm::frontend

#pragma once

#include <vector>

#include "vm/code/operation.h"

namespace mtvm::frontend {

// Shortens chains of jumps, and removes code that nothing reaches and unused labels.
void tidy_jumps(std::vector<vm::Operation>& code);

}  // namespace mtvm::frontend

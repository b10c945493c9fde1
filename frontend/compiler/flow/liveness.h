#pragma once

#include <vector>

#include "vm/code/operation.h"

namespace mtvm::frontend {

// Gives each call its ReturnWord, and each instruction its Link. This comes last.
void record_liveness(std::vector<vm::Operation>& code);

}  // namespace mtvm::frontend

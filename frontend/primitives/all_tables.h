#pragma once

#include <vector>

#include "vm/primitives/primitive.h"

namespace mtvm::frontend {

// The machine's primitives, and those that need the frontend.
std::vector<vm::PrimitiveTable> all_primitive_tables();

}  // namespace mtvm::frontend

#pragma once

#include "frontend/compiler/nodes.h"

namespace mtvm::frontend {

// Prepares a lambda for limit_registers.
//
// A large group of procedures is built by assignment, which needs no registers all at once.
//
// Where hundreds of variables in scope are still needed, they go in a vector and are read
// from there. Otherwise each nested closure, such as those that limit_registers makes, would copy
// them all, which is quadratic. A vector keeps all its values alive for as long as it needs one.
void pack_variables(core::Lambda& lambda, NodeMaker& nodes);

}  // namespace mtvm::frontend

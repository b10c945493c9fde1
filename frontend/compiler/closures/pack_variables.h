#pragma once

#include "frontend/compiler/nodes.h"

namespace mtvm::frontend {

// Prepares a lambda for limit_registers.
//
// A large group of procedures is built by assignment, which needs no registers all at once.
//
// Where one scope has hundreds of variables that are still needed, they go in a vector and are read
// from there. Otherwise each of the closures that limit_registers makes would copy them all, which
// is quadratic. A vector keeps all its values alive for as long as it needs one.
void pack_variables(core::Lambda& lambda, NodeMaker& nodes);

}  // namespace mtvm::frontend

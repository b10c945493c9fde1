#pragma once

#include "frontend/compiler/nodes.h"

namespace mtvm::frontend {

// Where one scope has hundreds of variables that are still needed, puts them in a vector and reads
// them from there. Otherwise each of the closures that limit_registers makes would copy them all,
// which is quadratic. A vector keeps all its values alive for as long as it needs one.
void pack_variables(core::Lambda& lambda, NodeMaker& nodes);

}  // namespace mtvm::frontend

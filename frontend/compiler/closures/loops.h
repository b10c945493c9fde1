#pragma once

#include <unordered_set>

#include "frontend/compiler/nodes.h"

namespace mtvm::frontend {

using Loops = std::unordered_set<const core::Letrec*>;

// The Letrecs whose procedures are only ever called with the continuation of the Letrec itself.
// Those need no closure and no record: their parameters are registers, and calls of them jumps.
Loops find_loops(core::Expression* expression);

}  // namespace mtvm::frontend

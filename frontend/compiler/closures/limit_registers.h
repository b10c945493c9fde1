#pragma once

#include "frontend/compiler/nodes.h"

namespace mtvm::frontend {

// For a lambda whose code would need more than `limit` registers, after pack_variables. Wherever
// registers may run short, the rest of the expression becomes a procedure of its own, which reaches
// the variables so far through its closure. Unlike a spill area, that is right when a continuation
// is re-entered.
void limit_registers(core::Lambda& lambda, unsigned limit, NodeMaker& nodes);

}  // namespace mtvm::frontend

#pragma once

#include <optional>

#include "frontend/compiler/nodes.h"
#include "vm/machine.h"

namespace mtvm::frontend {

// Cells are never freed, so the heap constants of forms that run once, as those of `eval` do,
// travel in a vector instead. Only the forms and their closures refer to it, and it dies with
// those.
//
// Returns `forms`, changed to take the vector from `handover` before anything else happens. That
// cell is made when it is first needed, and serves every compilation in turn.
core::Expression* gather_constants(core::Expression* forms, std::optional<vm::Cell>& handover,
                                   vm::Machine& machine, NodeMaker& nodes);

}  // namespace mtvm::frontend

#pragma once

// The passes over a compilation's top-level forms as a whole, once each has been simplified.

#include <span>
#include <vector>

#include "frontend/compiler/nodes.h"
#include "vm/spaces/heap.h"

namespace mtvm::frontend {

// Makes a program that is compiled whole act as one that is read a statement at a time: once a
// continuation has re-entered a statement, the program goes on with the first that has not started.
// `sizes` counts the simplified forms of each statement, and covers the last of `forms`.
void start_statements_once(std::vector<Expression*>& forms, std::span<const std::size_t> sizes,
                           NodeMaker& nodes);

// The heap constants of forms that run once, as those of `eval` do, travel in a vector and not in
// cells. Only the forms and their closures refer to it, so it dies as soon as they do. In
// cells they would last until a major collection freed the code, and so would all be promoted.
//
// Returns the vector, or the empty list if none is needed. Changes `forms` to take it from
// `handover` before anything else happens. That variable serves every compilation in turn.
vm::Value gather_constants(Expression*& forms, core::Global& handover, vm::Heap& heap,
                           NodeMaker& nodes);

}  // namespace mtvm::frontend

#pragma once

#include <span>
#include <vector>

#include "frontend/compiler/nodes.h"

namespace mtvm::frontend {

// Makes a program that is compiled whole act as one that is read a statement at a time: once a
// continuation has re-entered a statement, the program goes on with the first that has not started.
// `sizes` counts the simplified forms of each statement, and covers the last of `forms`.
void start_statements_once(std::vector<core::Expression*>& forms,
                           std::span<const std::size_t> sizes, NodeMaker& nodes);

}  // namespace mtvm::frontend

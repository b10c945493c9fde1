#pragma once

// What the user reads when a program fails. Each report ends in a newline.

#include <string>

#include "frontend/session/session.h"

namespace mtvm::frontend {

std::string report(Session& session, const SourceError& error);

// Call it before the machine runs again: it reads the stack.
std::string report(Session& session, const vm::Uncaught& uncaught);

}  // namespace mtvm::frontend

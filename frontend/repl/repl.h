#pragma once

#include "frontend/session/session.h"

namespace mtvm::frontend {

// Reads, evaluates and prints until standard input ends or a store fails, and returns the exit
// status. Throws vm::Exit.
int run_repl(Session& session);

}  // namespace mtvm::frontend

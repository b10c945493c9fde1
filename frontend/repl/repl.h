#pragma once

#include "frontend/session.h"

namespace mtvm::frontend {

// Reads, evaluates and prints until standard input ends, and returns the exit status. Throws
// vm::Exit and StoreError.
int run_repl(Session& session);

}  // namespace mtvm::frontend

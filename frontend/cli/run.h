#pragma once

#include "frontend/cli/run_options.h"

namespace mtvm::frontend {

namespace exit_status {
inline constexpr int success = 0;
inline constexpr int scheme_error = 1;
inline constexpr int wrong_usage = 2;
inline constexpr int failed_store = 3;
}  // namespace exit_status

// Runs the program, or the REPL if the options name none, and reports how it ended. Returns the
// exit status. Throws UsageError, StoreError and, after Ctrl-C, vm::Interrupted.
int run(RunOptions& options);

}  // namespace mtvm::frontend

#pragma once

#include "frontend/cli/options/run_options.h"

namespace mtvm::frontend {

// Declares --distributed and the options that remote stores share.
void add_remote_options(CommandLine& line, RunOptions& options);

}  // namespace mtvm::frontend

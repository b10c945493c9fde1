#pragma once

#include "frontend/cli/options/run_options.h"

namespace mtvm::frontend {

// Declares --stats, --stats-json, --trace, --profile and the cost model.
void add_observation_options(CommandLine& line, RunOptions& options);

}  // namespace mtvm::frontend

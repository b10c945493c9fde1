#pragma once

#include "frontend/cli/run_options.h"
#include "frontend/lab/cost_model.h"

namespace mtvm::frontend {

// --trace, --profile and the cost model.
void add_lab_options(CommandLine& line, RunOptions& options);

// --access-cost and --fault-cost. `costs` is asked for the model to set only when one is given.
void add_cost_options(CommandLine& line, const std::function<lab::CostModel&()>& costs);

}  // namespace mtvm::frontend

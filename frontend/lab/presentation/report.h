#pragma once

#include <span>
#include <string>

#include "frontend/lab/cost_model.h"
#include "frontend/lab/study/study.h"

namespace mtvm::frontend::lab {

// One page that needs no other file. The studies must have their activity, and the same contenders
// with OPT among them.
std::string html_report(std::span<const Study> studies, const CostModel& costs,
                        std::span<const std::string> command);

}  // namespace mtvm::frontend::lab

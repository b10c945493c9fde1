#pragma once

#include <span>
#include <string>

#include "frontend/lab/study/study.h"

namespace mtvm::frontend::lab {

// One page that needs no other file. The studies must have their activity.
std::string html_report(std::span<const Study> studies, const CostModel& costs,
                        std::string_view subject, std::span<const std::string> command);

}  // namespace mtvm::frontend::lab

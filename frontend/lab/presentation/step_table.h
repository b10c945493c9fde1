#pragma once

#include <string>

#include "frontend/lab/study/study.h"

namespace mtvm::frontend::lab {

// The textbook table for each combination: a row for each reference, with the frames after it,
// whether it hit, and its victim. Throws std::invalid_argument if that would be too much to read.
std::string step_tables(const TraceSource& source, const Question& question);

}  // namespace mtvm::frontend::lab

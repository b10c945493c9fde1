#pragma once

#include "frontend/cli/parser/command_line.h"
#include "frontend/lab/inquiry.h"
#include "frontend/lab/trace_choice.h"

namespace mtvm::frontend {

// --access-cost and --fault-cost.
void add_cost_options(CommandLine& line, lab::CostModel& costs);

// The question that `sweep` and `replay` ask, and the form of its answer.
void add_inquiry_options(CommandLine& line, lab::InquiryOptions& options);

// How `replay` and `convert` read a trace.
void add_reading_options(CommandLine& line, lab::TraceChoice& trace);

}  // namespace mtvm::frontend

#pragma once

#include <optional>
#include <string>

#include "frontend/lab/inquiry.h"
#include "memory/trace/formats/formats.h"

namespace mtvm::frontend::lab {

// What `replay`, `convert` and `policies` do. They throw std::invalid_argument for wrong usage,
// TraceError and PolicyError.

struct TraceChoice {
  std::string path;                       // "-" is standard input.
  std::optional<std::string> references;  // In place of a file.
  memory::trace::ReadOptions reading;     // Its space may be a list, or "all".
};

void replay_trace(const TraceChoice& trace, const InquiryOptions& options, bool steps);

void convert_trace(const TraceChoice& trace, const std::string& output_path,
                   std::string_view format);

void list_policies();

}  // namespace mtvm::frontend::lab

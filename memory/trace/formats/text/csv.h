#pragma once

#include "memory/trace/formats/formats.h"

namespace mtvm::memory::trace {

// `csv`: a table with a column of pages or addresses, and perhaps one that says read or write.
std::unique_ptr<Reader> open_csv(std::unique_ptr<Input> input, const ReadOptions& options);
std::unique_ptr<Writer> create_csv(Output& output, const std::vector<Stream>& streams);

// Whether a header that names a column of pages comes before the first data.
bool looks_like_csv(std::string_view start);

}  // namespace mtvm::memory::trace

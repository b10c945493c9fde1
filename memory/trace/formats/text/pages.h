#pragma once

#include "memory/trace/formats/formats.h"

namespace mtvm::memory::trace {

// `pages`: page numbers, usually one a line.
std::unique_ptr<Reader> open_pages(std::unique_ptr<Input> input, const ReadOptions& options);
std::unique_ptr<Writer> create_pages(Output& output, const std::vector<Stream>& streams);

}  // namespace mtvm::memory::trace

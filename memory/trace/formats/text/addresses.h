#pragma once

#include "memory/trace/formats/formats.h"

namespace mtvm::memory::trace {

// Traces of byte addresses. The space `code` is their instruction fetches, and `data` the rest.

// `din`, Dinero's: a label and a hexadecimal address a line.
std::unique_ptr<Reader> open_din(std::unique_ptr<Input> input, const ReadOptions& options);
std::unique_ptr<Writer> create_din(Output& output, const std::vector<Stream>& streams);

// `lackey`: what `valgrind --tool=lackey --trace-mem=yes` prints.
std::unique_ptr<Reader> open_lackey(std::unique_ptr<Input> input, const ReadOptions& options);
std::unique_ptr<Writer> create_lackey(Output& output, const std::vector<Stream>& streams);

bool looks_like_lackey(std::string_view start);

}  // namespace mtvm::memory::trace

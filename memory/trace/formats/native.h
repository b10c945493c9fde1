#pragma once

#include <string_view>

#include "memory/trace/formats/formats.h"

namespace mtvm::memory::trace {

// Our own format, which docs/trace-format.md specifies.
inline constexpr std::string_view native_magic = "\x89MTVM\r\n\x1a";

std::unique_ptr<Reader> open_native(std::unique_ptr<Input> input, const ReadOptions& options);
std::unique_ptr<Writer> create_native(Output& output, const std::vector<Stream>& streams);

// The streams of a trace that starts with `native_magic`.
std::vector<Stream> native_streams(Input& input);

}  // namespace mtvm::memory::trace

#pragma once

#include "memory/trace/formats/formats.h"

namespace mtvm::memory::trace {

// libCacheSim's binary format. Every object counts as one page, whatever its size.
std::unique_ptr<Reader> open_oracle_general(std::unique_ptr<Input> input,
                                            const ReadOptions& options);
std::unique_ptr<Writer> create_oracle_general(Output& output, const std::vector<Stream>& streams);

}  // namespace mtvm::memory::trace

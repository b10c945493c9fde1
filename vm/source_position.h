#pragma once

#include <cstdint>

namespace mtvm::vm {

// A place in some source text. The frontend gives out the numbers and turns them into file, line
// and column; the machine only keeps them beside the code.
enum class SourcePosition : std::uint32_t { unknown = 0 };

// Stands for an Origin (vm/spaces/code_space.h).
enum class OriginId : std::uint32_t { none = 0 };

}  // namespace mtvm::vm

#pragma once

#include <cstdint>
#include <optional>

#include "vm/text/text.h"

namespace mtvm::vm {

// The index in `text` of the first match. Takes time in proportion to that and to the pattern.
std::optional<std::uint64_t> search_text(Heap& heap, Text pattern, Text text);

}  // namespace mtvm::vm

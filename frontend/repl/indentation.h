#pragma once

#include <cstddef>
#include <string_view>

namespace mtvm::frontend {

// The column at which a line that follows `text` should start.
std::size_t indentation_after(std::string_view text);

}  // namespace mtvm::frontend

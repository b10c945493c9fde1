#pragma once

// The REPL's view of the paged spaces.

#include <span>
#include <string>
#include <string_view>

namespace mtvm::memory {
class PagedMemory;
}

namespace mtvm::frontend {

// The first word may name a space; otherwise all four are meant. Returns what to show. Throws
// std::invalid_argument and StoreError.
using SpaceCommand = std::string(memory::PagedMemory& memory,
                                 std::span<const std::string_view> words);

SpaceCommand list_pages;
SpaceCommand change_policy;
SpaceCommand change_frames;

}  // namespace mtvm::frontend

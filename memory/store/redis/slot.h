#pragma once

#include <cstddef>
#include <string_view>

namespace mtvm::memory::redis {

inline constexpr std::size_t slot_count = 16384;

// Where a cluster keeps a key that has no `{tag}`, as ours never do.
std::size_t slot_of(std::string_view key);

}  // namespace mtvm::memory::redis

#pragma once

#include <cstddef>
#include <cstdint>

namespace mtvm::memory {

// XXH3, 64 bits.
std::uint64_t hash_page(const std::byte* page, std::size_t size);

}  // namespace mtvm::memory

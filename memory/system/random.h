#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace mtvm::memory {

// At most 256 bytes from the kernel's generator. Throws std::system_error.
void fill_random(std::span<std::byte> bytes);
// 20 hexadecimal digits that nobody can guess.
std::string random_name();

}  // namespace mtvm::memory

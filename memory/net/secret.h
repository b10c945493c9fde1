#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace mtvm::memory::net {

// A file's contents, without a byte order mark or white space at either end, which editors add.
// Throws OptionError, which never quotes the contents.
std::string read_secret(const std::string& path);

// From the kernel's generator.
void fill_random(std::span<std::byte> bytes);
// 32 hexadecimal digits that nobody can guess.
std::string random_name();

}  // namespace mtvm::memory::net

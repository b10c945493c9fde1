#pragma once

#include <string>

namespace mtvm::memory::net {

// A file's contents, without a byte order mark or white space at either end, which editors add.
// Throws OptionError, which never quotes the contents.
std::string read_secret(const std::string& path);

}  // namespace mtvm::memory::net

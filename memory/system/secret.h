#pragma once

#include <string>

#include "memory/system/file_descriptor.h"

namespace mtvm::memory {

// A file's contents, without what editors add or change: a byte order mark, blank lines, the kind
// of line end, and white space around a line. Throws OptionError, which never quotes the contents.
std::string read_secret(const std::string& path);

// Keeps in memory a secret that can be read only once, as from `<(command)`.
class SecretCopy {
 public:
  explicit SecretCopy(const std::string& path);

  // For this process and its children to read as often as they like.
  [[nodiscard]] std::string path() const;

 private:
  FileDescriptor file_;
};

}  // namespace mtvm::memory

#pragma once

#include <string>
#include <string_view>

namespace mtvm::testing {

// A new empty directory, removed with its contents by the destructor.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const;

  // Writes a file, making the folders in its name, and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;
  std::string read(std::string_view name) const;
  bool empty() const;

 private:
  std::string path_;
};

// Throws if the file cannot be opened.
std::string read_file(const std::string& path);

}  // namespace mtvm::testing

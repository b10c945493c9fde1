#include "tests/support/temporary_directory.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace mtvm::testing {

TemporaryDirectory::TemporaryDirectory()
    : path_(std::filesystem::temp_directory_path() / "mtvm-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryDirectory::path(std::string_view name) const {
  return std::filesystem::path(path_) / name;
}

std::string TemporaryDirectory::write(std::string_view name, std::string_view contents) const {
  const std::filesystem::path file = path(name);
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << contents << std::flush)) {
    throw std::system_error(errno, std::generic_category(), file);
  }
  return file;
}

std::string TemporaryDirectory::read(std::string_view name) const { return read_file(path(name)); }

bool TemporaryDirectory::empty() const { return std::filesystem::is_empty(path_); }

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

}  // namespace mtvm::testing

#include "memory/system/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "memory/options.h"

namespace mtvm::memory {
namespace {

// Such a name may lead to a regular file, as after `>> log`, which others are writing too.
bool names_a_descriptor(std::string_view path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

std::string partial_path_of(const std::string& path) {
  return fmt::format("{}.{}.partial", path, getpid());
}

}  // namespace

OutputFile::OutputFile(const std::string& path)
    : name_(path == standard_stream_path ? "standard output" : path) {
  try {
    open(path);
  } catch (const std::system_error& error) {
    throw OptionError(fmt::format("cannot write {}: {}", name_, error.code().message()));
  }
}

OutputFile::~OutputFile() {
  if (!partial_path_.empty()) unlink(partial_path_.c_str());
}

void OutputFile::open(const std::string& path) {
  struct stat older {};
  if (path == standard_stream_path) {
    file_ = FileDescriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (stat(path.c_str(), &older) != 0) {
    require(errno == ENOENT);
    open_replacement(path);
  } else if (!S_ISREG(older.st_mode) || names_a_descriptor(path)) {
    file_ = FileDescriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    // As if written in place: a link stays a link, and permissions hold and are kept.
    require(access(path.c_str(), W_OK) == 0);
    open_replacement(std::filesystem::canonical(path));
    fchmod(file_.get(), older.st_mode & ACCESSPERMS);
  }
  require(file_.get() >= 0);
}

// Nameless where the file system allows, so that not even `kill -9` leaves a part behind.
void OutputFile::open_replacement(const std::string& path) {
  target_ = path;
  const std::string directory = path.substr(0, path.rfind('/') + 1) + ".";
  int descriptor = ::open(directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if (descriptor < 0) {
    descriptor =
        ::open(partial_path_of(path).c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    require(descriptor >= 0);
    partial_path_ = partial_path_of(path);
  }
  file_ = FileDescriptor(descriptor);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
    require(count >= 0);
    bytes.remove_prefix(count);
  }
}

void OutputFile::commit(std::string_view last_bytes) {
  write(last_bytes);
  if (target_.empty()) return;
  // A network's file system may report a full disk only when a descriptor is closed.
  require(close(dup(file_.get())) == 0);
  if (partial_path_.empty()) {
    require(linkat(AT_FDCWD, file_.path().c_str(), AT_FDCWD, partial_path_of(target_).c_str(),
                   AT_SYMLINK_FOLLOW) == 0);
    partial_path_ = partial_path_of(target_);
  }
  require(std::rename(partial_path_.c_str(), target_.c_str()) == 0);
  partial_path_.clear();
}

void OutputFile::require(bool succeeded) const {
  if (!succeeded) {
    const int error = errno;
    throw WriteError(error, std::generic_category(), "cannot write " + name_);
  }
}

}  // namespace mtvm::memory

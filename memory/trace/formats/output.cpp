#include "memory/trace/formats/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "memory/trace/trace.h"

namespace mtvm::memory::trace {
namespace {

std::string path_of_descriptor(const File& file) {
  return fmt::format("/proc/self/fd/{}", fileno(file.get()));
}

}  // namespace

ScratchFile::ScratchFile() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string directory = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string name = directory + "/mtvm-trace-XXXXXX";
  file_ = File(fdopen(mkostemp(name.data(), O_CLOEXEC), "w+b"), std::fclose);
  if (!file_) {
    throw TraceError(fmt::format("cannot make a temporary file in {}", directory));
  }
  unlink(name.c_str());
}

std::string ScratchFile::path() const { return path_of_descriptor(file_); }

Output::Output(const std::string& path) : path_(path), compressed_(path.ends_with(".zst")) {
  struct stat status {};
  if (path == "-") {
    file_ = File(fdopen(dup(STDOUT_FILENO), "wb"), std::fclose);
  } else if (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    file_ = File(std::fopen(path.c_str(), "wbe"), std::fclose);
  } else {
    partial_path_ = fmt::format("{}.{}.partial", path, getpid());
    // Nameless where the file system allows, so that not even `kill -9` leaves a part behind.
    const std::string directory = path.substr(0, path.rfind('/') + 1) + ".";
    const int descriptor = open(directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    nameless_ = descriptor >= 0;
    file_ = File(nameless_ ? fdopen(descriptor, "wb") : std::fopen(partial_path_.c_str(), "wbe"),
                 std::fclose);
  }
  if (!file_) {
    fail();
  }
}

Output::~Output() {
  if (!partial_path_.empty()) {
    unlink(partial_path_.c_str());
  }
}

void Output::commit() {
  flush();
  if (nameless_ && linkat(AT_FDCWD, path_of_descriptor(file_).c_str(), AT_FDCWD,
                          partial_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    fail();
  }
  if (std::fclose(file_.release()) != 0 ||
      (!partial_path_.empty() && std::rename(partial_path_.c_str(), path_.c_str()) != 0)) {
    fail();
  }
  partial_path_.clear();
}

void Output::flush() {
  if (compressed_) {
    pending_ = compress(pending_);
  }
  if (std::fwrite(pending_.data(), 1, pending_.size(), file_.get()) != pending_.size()) {
    fail();
  }
  pending_.clear();
}

void Output::fail() const {
  throw TraceError(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
}

std::string compress(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) {
    throw TraceError(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
  }
  frame.resize(size);
  return frame;
}

}  // namespace mtvm::memory::trace

#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace mtvm::memory::trace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// An unlinked file in $TMPDIR, else /var/tmp. Throws TraceError.
class ScratchFile {
 public:
  ScratchFile();

  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }
  // Opens it afresh, from its start.
  [[nodiscard]] std::string path() const;

 private:
  File file_{nullptr, nullptr};
};

// A file being written, compressed if its name ends in .zst. It takes the place of an older file
// only at `commit`, so a failure loses nothing. Failures throw TraceError.
class Output {
 public:
  // "-" is standard output.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes) {
    pending_ += bytes;
    if (pending_.size() >= flush_size) {
      flush();
    }
  }
  void commit();

 private:
  static constexpr std::size_t flush_size = std::size_t{1} << 20U;

  void flush();
  [[noreturn]] void fail() const;

  std::string path_;
  std::string partial_path_;  // Empty when writing straight to a pipe or a device.
  File file_{nullptr, nullptr};
  std::string pending_;
  bool compressed_;
  bool nameless_ = false;
};

// One zstd frame, with a checksum.
std::string compress(std::string_view bytes);

}  // namespace mtvm::memory::trace

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "memory/system/file_descriptor.h"
#include "memory/system/temporary_file.h"

namespace mtvm::memory::trace {

// The bytes of a file, decompressed if it is a zstd file, through a window that moves forward.
// Failures throw TraceError.
class Input {
 public:
  static constexpr std::size_t window_size = std::size_t{96} << 10U;

  // "-" is standard input.
  explicit Input(const std::string& path);
  // For these two, `name` stands for the bytes in messages.
  Input(std::string name, const TemporaryFile& file);
  Input(std::string name, std::string text);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  // The next bytes: at least `wanted`, which is at most `window_size`, unless the file ends first.
  // Good until the next call.
  std::string_view peek(std::size_t wanted) {
    if (window_.size() < wanted && !ended_) refill();
    return window_;
  }
  void skip(std::size_t count) { window_.remove_prefix(count); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] double progress() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Decompressor;

  void open(const std::string& path);
  void start_decompressing();
  void refill();
  std::size_t read_file(char* bytes, std::size_t size);
  std::size_t decompress(char* bytes, std::size_t size);

  std::string name_;
  FileDescriptor file_;
  std::unique_ptr<Decompressor> decompressor_;
  std::string buffer_;
  std::string_view window_;
  bool ended_ = false;
  std::uint64_t file_size_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace mtvm::memory::trace

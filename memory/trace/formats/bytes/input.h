#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "memory/system/file_descriptor.h"
#include "memory/system/temporary_file.h"

namespace mtvm::memory::trace {

inline constexpr std::string_view numpy_magic = "\x93NUMPY";

// Puts up to `size` bytes in the buffer, and returns how many. Zero means the end.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

// The bytes of a file, decompressed if need be, through a window that moves forward. Failures
// throw TraceError.
class Input {
 public:
  static constexpr std::size_t window_size = std::size_t{96} << 10U;

  // "-" is standard input.
  explicit Input(const std::string& path);
  // For these two, `name` stands for the bytes in messages.
  Input(std::string name, const TemporaryFile& file);
  Input(std::string name, std::string bytes);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() = default;

  // The next bytes: at least `wanted`, which is at most `window_size`, unless the file ends first.
  // Good until the next call.
  std::string_view peek(std::size_t wanted) {
    if (window_.size() < wanted && !ended_) refill();
    return window_;
  }
  void skip(std::size_t count) { window_.remove_prefix(count); }

  // Call before any `skip`. From then on the bytes are UTF-8 without a byte order mark, and every
  // line ends in "\n" or "\r\n". Refuses a file that is not text. Calling again changes nothing.
  void read_as_text();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] double progress() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void open(const std::string& path);
  void start(ByteSource source);
  // Hands over everything that has not been skipped, for a filter that will become `source_`.
  ByteSource take_source();
  void refill();
  void end_lines_alike(std::size_t from);
  std::size_t read_file(char* buffer, std::size_t size);

  std::string name_;
  FileDescriptor file_;
  ByteSource source_;
  std::string buffer_ = std::string(window_size, '\0');
  std::string_view window_ = std::string_view(buffer_).substr(window_size);
  bool ended_ = false;
  bool is_text_ = false;
  std::uint64_t file_size_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace mtvm::memory::trace

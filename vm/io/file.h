#pragma once

// The system's files behind a fixed buffer. Failures are Errors of kind `file`.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "memory/system/file_descriptor.h"
#include "memory/system/utf16.h"
#include "vm/attention.h"
#include "vm/error.h"
#include "vm/io/console.h"
#include "vm/io/sink.h"
#include "vm/io/source.h"

namespace mtvm::vm {

inline constexpr std::size_t file_buffer_size = std::size_t{16} * 1024;

// "cannot ACTION NAME: the system's words for `code`".
Error file_error(std::string_view action, std::string_view name, int code);

class FileSink final : public Sink {
 public:
  enum class Flushing : std::uint8_t { when_full, by_line, always };

  FileSink(Attention& attention, int descriptor, bool owned, std::string name, Flushing flushing);

  // The other file is flushed before this one is, so that the two streams keep their order.
  void follow(FileSink& earlier) { earlier_ = &earlier; }
  void redirect(ConsoleOutput output) { redirection_ = std::move(output); }

  // Called when an output procedure has put all that it will.
  void finish() {
    if (flushing_ != Flushing::when_full) flush_if_due();
  }
  // Bytes that cannot be written are dropped, so that each failure is reported once. So are those
  // that a reader has not taken a second after Ctrl-C, when this throws Interrupted.
  void flush();
  void close();

  [[nodiscard]] bool at_line_start() const;
  void mark_line_start();

 private:
  void drain() override { flush(); }
  void flush_if_due();

  Attention& attention_;
  int descriptor_;
  memory::FileDescriptor owned_;  // None for one of the process's standard streams.
  std::string name_;
  Flushing flushing_;
  FileSink* earlier_ = nullptr;
  ConsoleOutput redirection_;
  bool flushed_whole_lines_ = true;
  std::array<char, file_buffer_size> buffer_;
};

class InputFile final : public BufferedSource {
 public:
  InputFile(Machine& machine, int descriptor, bool owned, std::string name);

  // A byte order mark at the start is obeyed and skipped, unless this is called before the first
  // read.
  void treat_as_binary() { may_start_with_mark_ = false; }
  // The output file is flushed before this one waits, so that a prompt is seen.
  void follow(FileSink& prompt) { prompt_ = &prompt; }
  void redirect(ConsoleInput input) { redirection_ = std::move(input); }

  [[nodiscard]] bool is_ready() const;
  void discard();
  // Reads what lies `distance` bytes past the buffer without taking it. Returns zero if that cannot
  // be done at once and with no effect, as it can only for a plain file.
  std::size_t read_past_buffer(std::uint64_t distance, std::span<char> room) const;
  [[nodiscard]] std::string name() const override { return name_; }

 private:
  bool refill() override;
  std::int32_t take_end() override;
  void read_byte_order_mark();
  bool fetch();
  std::size_t read_descriptor(std::span<char> room);
  std::optional<std::string> read_part();
  std::size_t read_in_parts(std::span<char> room);

  Machine& machine_;
  int descriptor_;
  memory::FileDescriptor owned_;  // None for one of the process's standard streams.
  std::string name_;
  bool may_start_with_mark_ = true;
  bool at_end_ = false;  // Remembered until it is read, since a terminal reports it once.
  FileSink* prompt_ = nullptr;
  ConsoleInput redirection_;
  std::optional<memory::Utf16Decoder> utf16_;
  std::string supplied_;  // Supplied or decoded text that the buffer had no room for yet.
  std::array<char, file_buffer_size> buffer_;
};

}  // namespace mtvm::vm

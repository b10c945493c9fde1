#include "vm/io/file.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "vm/machine.h"

namespace mtvm::vm {

Error file_error(std::string_view action, std::string_view name, int code) {
  return Error(fmt::format("cannot {} {}: {}", action, name, std::system_category().message(code)),
               {}, ErrorKind::file);
}

FileSink::FileSink(Attention& attention, int descriptor, bool owned, std::string name,
                   Flushing flushing)
    : attention_(attention),
      descriptor_(descriptor),
      owned_(owned ? descriptor : -1),
      name_(std::move(name)),
      flushing_(flushing) {
  set_buffer(buffer_);
}

void FileSink::flush_if_due() {
  if (flushing_ == Flushing::always || pending().find('\n') != std::string_view::npos) flush();
}

// NOLINTNEXTLINE(misc-no-recursion): the file that is flushed first has none to flush before it.
void FileSink::flush() {
  const std::string_view bytes = pending();
  if (bytes.empty()) return;
  flushed_whole_lines_ = bytes.back() == '\n';
  if (earlier_ != nullptr) earlier_->flush();
  clear();
  if (redirection_) return redirection_(bytes);
  const int code = memory::write_all(descriptor_, bytes, [&](std::string_view rest) {
    if (!attention_.take(Attention::interrupt)) return;
    // A reader that is only slow still gets all that the program has written.
    memory::write_within(std::chrono::seconds{1}, descriptor_, rest);
    throw Interrupted{};
  });
  if (code == EPIPE && descriptor_ == STDOUT_FILENO) throw ReaderHasGone{};
  if (code != 0) throw file_error("write to", name_, code);
}

void FileSink::close() {
  flush();
  if (const int code = owned_.close(); code != 0) throw file_error("write to", name_, code);
}

bool FileSink::at_line_start() const {
  return pending().empty() ? flushed_whole_lines_ : pending().back() == '\n';
}

void FileSink::mark_line_start() {
  flush();
  flushed_whole_lines_ = true;
}

InputFile::InputFile(Machine& machine, int descriptor, bool owned, std::string name)
    : machine_(machine),
      descriptor_(descriptor),
      owned_(owned ? descriptor : -1),
      name_(std::move(name)) {}

bool InputFile::is_ready() const {
  return !buffered().empty() || at_end_ || !supplied_.empty() ||
         memory::await_descriptor(descriptor_, POLLIN, 0);
}

void InputFile::discard() {
  skip(buffered().size());
  supplied_.clear();
  at_end_ = false;
}

std::int32_t InputFile::take_end() {
  at_end_ = false;
  return end_of_input;
}

bool InputFile::refill() {
  if (!fetch()) return false;
  if (std::exchange(may_start_with_mark_, false)) read_byte_order_mark();
  return !buffered().empty() || fetch();
}

void InputFile::read_byte_order_mark() {
  using memory::byte_order_mark;
  if (buffered() == "\xFF" || buffered() == "\xFE") fetch();
  utf16_ = memory::Utf16Decoder::for_text(buffered());
  if (utf16_) {
    supplied_ = utf16_->decode(std::string{buffered()} + supplied_);
    skip(buffered().size());
  }
  while (buffered().size() < byte_order_mark.size() && byte_order_mark.starts_with(buffered()) &&
         fetch()) {
  }
  if (buffered().starts_with(byte_order_mark)) skip(byte_order_mark.size());
}

bool InputFile::fetch() {
  if (at_end_) return false;
  if (prompt_ != nullptr) prompt_->flush();
  const std::string_view kept = buffered();
  char* end = std::copy(kept.begin(), kept.end(), buffer_.data());
  set_buffer(buffer_.data(), end);
  const std::span<char> room = std::span{buffer_}.subspan(kept.size());
  const std::size_t added = redirection_ || utf16_ ? read_in_parts(room) : read_descriptor(room);
  set_buffer(buffer_.data(), end + added);
  at_end_ = added == 0;
  return !at_end_;
}

std::size_t InputFile::read_past_buffer(std::uint64_t distance, std::span<char> room) const {
  struct stat status {};
  if (redirection_ || utf16_ || ::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    return 0;
  }
  const off_t offset = ::lseek(descriptor_, 0, SEEK_CUR) + static_cast<off_t>(distance);
  return std::max<ssize_t>(::pread(descriptor_, room.data(), room.size(), offset), 0);
}

std::size_t InputFile::read_descriptor(std::span<char> room) {
  // A signal always ends a wait in poll. Each wait is short, in case Ctrl-C came just before it.
  constexpr int patience_milliseconds = 250;
  for (;;) {
    machine_.check_interrupt();
    if (!memory::await_descriptor(descriptor_, POLLIN, patience_milliseconds)) continue;
    const ssize_t size = ::read(descriptor_, room.data(), room.size());
    if (size >= 0) return static_cast<std::size_t>(size);
    if (errno != EINTR && errno != EAGAIN) throw file_error("read", name_, errno);
  }
}

// Any amount of text, or nothing at its end.
std::optional<std::string> InputFile::read_part() {
  std::optional<std::string> part;
  if (redirection_) {
    part = redirection_();
  } else {
    std::array<char, file_buffer_size> bytes;
    if (const std::size_t size = read_descriptor(bytes)) part.emplace(bytes.data(), size);
  }
  if (!utf16_ || part == "") return part;
  std::string text = utf16_->decode(part.value_or(""));
  if (!part && text.empty()) return std::nullopt;
  return text;
}

std::size_t InputFile::read_in_parts(std::span<char> room) {
  while (supplied_.empty()) {
    std::optional<std::string> text = read_part();
    if (!text) return 0;
    supplied_ = std::move(*text);
  }
  const std::size_t size = supplied_.copy(room.data(), room.size());
  supplied_.erase(0, size);
  return size;
}

}  // namespace mtvm::vm

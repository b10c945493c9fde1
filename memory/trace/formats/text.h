#pragma once

#include <array>
#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "memory/trace/formats/input.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }
constexpr bool is_separator(char letter) {
  return is_blank(letter) || letter == ',' || letter == ';' || letter == '"';
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

// Removes and returns the text's next run of anything but separators; empty if there is none.
constexpr std::string_view take_word(std::string_view& text) {
  std::size_t begin = 0;
  while (begin < text.size() && is_separator(text[begin])) {
    ++begin;
  }
  std::size_t end = begin;
  while (end < text.size() && !is_separator(text[end])) {
    ++end;
  }
  const std::string_view word(text.data() + begin, end - begin);
  text.remove_prefix(end);
  return word;
}

// Each character's value as a digit; separators and the rest come above the digits.
inline constexpr std::uint8_t separator_class = 16;
inline constexpr std::array<std::uint8_t, 256> digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  for (int letter = 0; letter < 256; ++letter) {
    const std::size_t digit =
        std::string_view("0123456789abcdefABCDEF").find(static_cast<char>(letter));
    values[letter] = digit != std::string_view::npos           ? digit - (digit < 16 ? 0 : 6)
                     : is_separator(static_cast<char>(letter)) ? separator_class
                                                               : separator_class + 1;
  }
  return values;
}();

// Removes the text's next word if it is a number: decimal, or hexadecimal after 0x or when told so.
// One pass over a table, since `take_word` and then std::from_chars took 1.7 times as long on
// lackey.
[[gnu::always_inline]] inline std::optional<std::uint64_t> take_unsigned(std::string_view& text,
                                                                         bool hexadecimal) {
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto value_at = [](const char* place) {
    return digit_values[static_cast<unsigned char>(*place)];
  };
  while (next != end && value_at(next) == separator_class) {
    ++next;
  }
  if (end - next > 2 && next[0] == '0' && (next[1] == 'x' || next[1] == 'X')) {
    next += 2;
    hexadecimal = true;
  }
  const char* const first = next;
  const unsigned base = hexadecimal ? 16 : 10;
  std::uint64_t value = 0;
  for (; next != end && value_at(next) < base; ++next) {
    value = value * base + value_at(next);
  }
  const bool may_overflow = next - first > (hexadecimal ? 16 : 19);
  if (next == first ||
      (may_overflow &&
       std::from_chars(first, next, value, static_cast<int>(base)).ec != std::errc{})) {
    return std::nullopt;
  }
  if (next != end && value_at(next) != separator_class) [[unlikely]] {
    // Data frames write whole numbers as 7.0.
    if (!std::string_view(next, end).starts_with(".0") ||
        (end - next > 2 && value_at(next + 2) != separator_class)) {
      return std::nullopt;
    }
    next += 2;
  }
  text = {next, end};
  return value;
}

inline std::optional<std::uint64_t> parse_unsigned(std::string_view word, bool hexadecimal) {
  if (word.empty() || is_separator(word.front())) {
    return std::nullopt;
  }
  const std::optional<std::uint64_t> value = take_unsigned(word, hexadecimal);
  return word.empty() ? value : std::nullopt;
}

// A spreadsheet's #N/A or #REF! is no comment, but a value that is missing.
constexpr bool is_comment(std::string_view line) {
  return line.starts_with('#') && (line.size() == 1 || line[1] < 'A' || line[1] > 'Z');
}

std::string lower_case(std::string_view text);

// Whether a line before the data is a title or a header: it does not start like a number, and
// is not all hexadecimal either.
bool is_heading(std::string_view line);

// The lines of a text trace, trimmed, without blank lines and # comments.
class Lines {
 public:
  explicit Lines(std::unique_ptr<Input> input);

  // Empty at the end. A line that is too long for the input's window is an error, unless
  // `in_pieces`: then it is cut at separators.
  std::string_view next(bool in_pieces = false) {
    while (true) {
      std::string_view line = input_->peek(1);
      if (line.empty()) {
        return line;
      }
      number_ += ended_line_ ? 1 : 0;
      const std::size_t end = line.find(newline_);
      if (end == std::string_view::npos) [[unlikely]] {
        line = next_across_windows(in_pieces);
      } else {
        line = line.substr(0, end);
        input_->skip(end + 1);
        ended_line_ = true;
      }
      line = trimmed(line);
      if (!line.empty() && !is_comment(line)) {
        return line;
      }
    }
  }

  [[nodiscard]] std::uint64_t number() const { return number_; }
  // Whether the last line had its newline.
  [[nodiscard]] bool ended_line() const { return ended_line_; }
  [[nodiscard]] const Input& input() const { return *input_; }

  // Names the current line, and quotes the text at fault.
  [[noreturn]] void fail(std::string_view text, std::string_view cause) const;

 private:
  std::string_view next_across_windows(bool in_pieces);

  std::unique_ptr<Input> input_;
  char newline_ = '\n';
  std::uint64_t number_ = 0;
  bool ended_line_ = true;
};

// Enough of a file's start to tell its format.
Lines first_lines(std::string_view start);

// What the text formats share.
class TextReader : public Reader {
 public:
  [[nodiscard]] Stream stream() const final { return stream_; }
  [[nodiscard]] double progress() const final { return lines_.input().progress(); }
  std::size_t read(std::span<PageId> pages, std::span<Event> events) final;

 protected:
  explicit TextReader(std::unique_ptr<Input> input) : lines_(std::move(input)) {}

  // Calls `add` for lines until `full`, or the end. There is room for two more references.
  virtual void parse() = 0;
  [[nodiscard]] bool full() const { return count_ + 2 > pages_.size(); }

  // From now on numbers are byte addresses, and, as in a live space, touching the page of the
  // previous reference again is no new reference.
  void use_addresses(std::uint64_t page_size);
  [[nodiscard]] unsigned page_shift() const { return page_shift_; }

  void add(std::uint64_t value, bool write = false) {
    const PageId page{value >> page_shift_};
    if (stream_.page_size != 0 && count_ > 0 && pages_[count_ - 1] == page) {
      if (write) {
        events_[count_ - 1].action = Action::write;
      }
      return;
    }
    pages_[count_] = page;
    events_[count_++] = {write ? Action::write : Action::read};
  }

  Lines lines_;
  Stream stream_;

 private:
  unsigned page_shift_ = 0;
  std::span<PageId> pages_;
  std::span<Event> events_;
  std::size_t count_ = 0;
  bool any_ = false;
  // A batch's last reference waits for the next batch, which may merge into it.
  std::optional<std::pair<PageId, Event>> held_;
};

}  // namespace mtvm::memory::trace

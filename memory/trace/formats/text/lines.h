#pragma once

#include <memory>
#include <string_view>

#include "memory/trace/formats/input.h"
#include "memory/trace/formats/text/words.h"

namespace mtvm::memory::trace {

// A spreadsheet's #N/A or #REF! is no comment, but a value that is missing.
constexpr bool is_comment(std::string_view line) {
  return line.starts_with('#') && (line.size() == 1 || line[1] < 'A' || line[1] > 'Z');
}

// The lines of a text trace, trimmed, without blank lines and # comments.
class Lines {
 public:
  explicit Lines(std::unique_ptr<Input> input);

  // Empty at the end. A line that is too long for the input's window is an error, unless
  // `in_pieces`: then it is cut at separators.
  std::string_view next(bool in_pieces = false) {
    while (true) {
      std::string_view line = input_->peek(1);
      if (line.empty()) return line;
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
      if (!line.empty() && !is_comment(line)) return line;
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

}  // namespace mtvm::memory::trace

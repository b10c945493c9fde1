#include "memory/trace/formats/text/lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace mtvm::memory::trace {

Lines::Lines(std::unique_ptr<Input> input) : input_(std::move(input)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::string_view start = input_->peek(Input::window_size);
  if (const std::size_t zero = start.find('\0'); zero != std::string_view::npos) {
    input_->fail(fmt::format(
        "line {} has a zero byte, so this is not UTF-8 text. Save it as UTF-8, or name a binary "
        "format with --format (mtvm, oracle-general)",
        1 + std::ranges::count(start.substr(0, zero), '\n')));
  }
  if (start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos) {
    newline_ = '\r';
  }
  if (start.starts_with(byte_order_mark)) input_->skip(byte_order_mark.size());
}

std::string_view Lines::next_across_windows(bool in_pieces) {
  const std::string_view window = input_->peek(Input::window_size);
  std::size_t end = window.find(newline_);
  ended_line_ = end != std::string_view::npos;
  if (!ended_line_ && window.size() == Input::window_size) {
    end = window.find_last_of(" \t,;");
    if (!in_pieces || end == std::string_view::npos || is_comment(trimmed(window))) {
      fail(window, fmt::format("starts a line of more than {} bytes", Input::window_size));
    }
  }
  input_->skip(end == std::string_view::npos ? window.size() : end + 1);
  return window.substr(0, end);
}

void Lines::fail(std::string_view text, std::string_view cause) const {
  constexpr std::size_t longest_quote = 40;
  std::string quote(text.substr(0, longest_quote));
  std::ranges::replace_if(
      quote, [](unsigned char letter) { return std::isprint(letter) == 0 && letter != '\t'; }, '?');
  input_->fail(fmt::format("line {}: '{}{}' {}", number_, quote,
                           text.size() > longest_quote ? "..." : "", cause));
}

Lines first_lines(std::string_view start) {
  constexpr std::size_t enough = 4096;
  return Lines(std::make_unique<Input>(
      "", std::string(start.substr(0, std::min(enough, start.find('\0'))))));
}

}  // namespace mtvm::memory::trace

#include "frontend/repl/entry_scanner.h"

#include <algorithm>
#include <array>

namespace mtvm::frontend {
namespace {

bool takes_body(std::string_view keyword) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"begin", "case", "case-lambda", "do", "fluid-let", "guard", "lambda", "parameterize",
       "receive", "syntax-rules", "unless", "when"});
  return keyword.starts_with("define") || keyword.starts_with("let") ||
         std::ranges::find(keywords, keyword) != keywords.end();
}

std::size_t column_of(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return std::ranges::count_if(before.substr(before.rfind('\n') + 1),
                               [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void EntryScanner::scan(std::string_view text) {
  while (!text.empty()) {
    const std::size_t taken = std::min(step(text), text.size());
    text.remove_prefix(taken);
    offset_ += taken;
  }
}

std::size_t EntryScanner::step(std::string_view text) {
  const char byte = text.front();
  switch (place_) {
    case Place::code: return step_in_code(text);
    case Place::string:
    case Place::symbol:
      if (byte == (in_string() ? '"' : '|')) place_ = Place::code;
      return byte == '\\' ? 2 : 1;
    case Place::line_comment:
      if (byte == '\n' || byte == '\r') place_ = Place::code;
      return 1;
    case Place::block_comment:
      if (!text.starts_with("#|") && !text.starts_with("|#")) return 1;
      comment_depth_ = byte == '#' ? comment_depth_ + 1 : comment_depth_ - 1;
      if (comment_depth_ == 0) place_ = Place::code;
      return 2;
  }
  return 1;
}

std::size_t EntryScanner::step_in_code(std::string_view text) {
  std::size_t taken = 1;
  switch (text.front()) {
    case ' ':
    case '\t':
    case '\n':
    case '\r': return 1;
    case ';': place_ = Place::line_comment; return 1;
    case '\'':
    case '`': awaits_datum_ = true; return 1;
    case '"': place_ = Place::string; break;
    case '|': place_ = Place::symbol; break;
    case '(':
    case '[': open_.push_back(offset_); break;
    case ')':
    case ']':
      if (!open_.empty()) open_.pop_back();
      break;
    case '#':
      if (text.starts_with("#|")) {
        place_ = Place::block_comment;
        comment_depth_ = 1;
        return 2;
      }
      if (text.starts_with("#;")) {
        awaits_datum_ = true;
        return 2;
      }
      if (text.starts_with("#\\")) taken = 3;
      break;
    default: break;
  }
  awaits_datum_ = false;
  return taken;
}

// A body is indented by two, operands go under the first operand, and data under the first element.
std::size_t indentation_after(std::string_view text) {
  const EntryScanner scanner(text);
  if (!scanner.in_code() || scanner.open().empty()) return 0;
  const std::size_t opener = scanner.open().back();
  const std::size_t head_end = std::min(text.find_first_of(" \n([\";", opener + 1), text.size());
  const std::string_view head = text.substr(opener + 1, head_end - opener - 1);
  if (takes_body(head)) return column_of(text, opener) + 2;
  const std::size_t operand = text.find_first_not_of(' ', head_end);
  const bool has_operand = !head.empty() && operand != std::string_view::npos &&
                           text[operand] != '\n' && text[operand] != ';';
  return has_operand ? column_of(text, operand) : column_of(text, opener) + 1;
}

}  // namespace mtvm::frontend

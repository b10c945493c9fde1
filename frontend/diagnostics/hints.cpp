#include "frontend/diagnostics/hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "vm/primitives/primitive.h"

namespace mtvm::frontend {
namespace {

std::string_view text_from(Session& session, vm::SourcePosition position) {
  const Source* source = session.sources().find(position);
  if (source == nullptr) return {};
  const std::size_t offset = static_cast<std::uint32_t>(position) - source->first_position;
  return source->text.substr(std::min(offset, source->text.size()));
}

// Empty at a parenthesis. Moves `text` to whatever follows the word.
std::string_view take_word(std::string_view& text) {
  const auto skip_blanks = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  };
  skip_blanks();
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n()[];"));
  text.remove_prefix(word.size());
  skip_blanks();
  return word;
}

bool is_infix_operator(std::string_view word) {
  constexpr auto operators =
      std::to_array<std::string_view>({"+", "-", "*", "/", "=", "<", ">", "<=", ">="});
  return std::ranges::find(operators, word) != operators.end();
}

bool is_built_in(Session& session, std::string_view name) {
  for (const vm::PrimitiveTable table : vm::primitive_tables()) {
    if (std::ranges::find(table, name, &vm::Primitive::name) != table.end()) return true;
  }
  const std::vector<std::string> names = session.expander().system_variable_names();
  return std::ranges::find(names, name) != names.end();
}

std::string hint_for_call(Session& session, std::string_view call) {
  if (!call.starts_with('(')) return "";
  call.remove_prefix(1);
  const std::string_view head = take_word(call);
  if (head.empty()) {
    return "this calls the value of the inner form; is there a pair of parentheses too many?";
  }
  if (call.starts_with(')')) {
    return fmt::format("({0}) is a call; for the value itself, write {0} without parentheses",
                       head);
  }
  const std::string_view second = take_word(call);
  if (second == "=>") return "";  // A clause, whose receiver is what was called.
  if (is_infix_operator(second)) {
    return fmt::format("the operator comes first: ({} {} ...)", second, head);
  }
  if (head.find_first_of("0123456789\"#'") == 0) {
    return "for a list of data, write '(...) or (list ...)";
  }
  // The compiler turns these two into the call that they make.
  if (head == "apply" || head == "call-with-values" || !is_built_in(session, head)) return "";
  return fmt::format("a variable named {} hides the built-in procedure here", head);
}

std::string hint_for_unbound(std::string_view message, std::string_view text) {
  if (text.starts_with("(set!")) return "set! changes a variable that exists; define makes one";
  for (const std::string_view mark : {"‘", "’", "“", "”"}) {
    if (message.find(mark) != std::string_view::npos) {
      return fmt::format("{} is a typographic quotation mark; Scheme's are ' and \"", mark);
    }
  }
  return "";
}

}  // namespace

std::string hint_for(Session& session, const SourceError& error) {
  std::string_view text = text_from(session, error.position());
  if (!text.starts_with('(')) return "";
  if (error.cause() == SourceError::Cause::unfinished) {
    const std::size_t next = text.find("\n(");
    if (next == std::string_view::npos) return "";
    const auto start = static_cast<std::uint32_t>(error.position()) + next + 1;
    return fmt::format("line {} looks like a new form, so a ) may be missing before it",
                       session.sources().locate(static_cast<vm::SourcePosition>(start))->line);
  }
  text.remove_prefix(1);
  if (!std::string_view(error.what()).starts_with("expected (define ")) return "";
  take_word(text);
  const std::string_view name = take_word(text);
  if (name.empty() || !text.starts_with('(')) return "";
  return fmt::format("a procedure's name goes inside the parentheses: (define ({} ...) ...)", name);
}

std::string hint_for(Session& session, std::string_view message, vm::SourcePosition position,
                     bool is_exact) {
  const std::string_view text = text_from(session, position);
  if (is_exact && message.starts_with("expected a procedure to call")) {
    return hint_for_call(session, text);
  }
  if (message.starts_with("unbound variable")) return hint_for_unbound(message, text);
  if (message.starts_with("stack overflow")) return "does the recursion reach its base case?";
  if (message.ends_with("got #<unspecified>")) {
    return "#<unspecified> is the value of display, set! and the like, and of an if or cond "
           "with no branch for the case";
  }
  return "";
}

}  // namespace mtvm::frontend

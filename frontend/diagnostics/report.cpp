#include <fmt/core.h>

#include <cctype>

#include "frontend/diagnostics/backtrace.h"
#include "frontend/diagnostics/outcome.h"
#include "vm/text/utf8.h"

namespace mtvm::frontend {
namespace {

constexpr std::size_t widest_excerpt = 160;

// The source line, with a caret under the column. A long line is cut to the part around it.
std::string excerpt(const Location& location) {
  const std::size_t first =
      location.column > widest_excerpt ? location.column - widest_excerpt / 2 : 1;
  std::string text = first > 1 ? "..." : "";
  std::string indent(text.size(), ' ');
  std::size_t column = 0;
  for (const char byte : location.line_text) {
    const bool starts_character = !vm::is_continuation_byte(byte);
    if (starts_character && ++column > first + widest_excerpt) {
      text += "...";
      break;
    }
    if (column < first) continue;
    // A control character in a program must not act on the terminal.
    text += byte != '\t' && std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? '?' : byte;
    if (starts_character && column < location.column) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{:>5} | {}\n      | {}^\n", location.line, text, indent);
}

std::string headline(Session& session, vm::SourcePosition position,
                     const Explanation& explanation) {
  const std::string error = fmt::format("error: {}\n", explanation.message);
  const std::string hint = explanation.hint.empty() ? "" : "hint: " + explanation.hint + '\n';
  const std::optional<Location> location = session.sources().locate(position);
  return (location ? location->label() + ": " + error + excerpt(*location) : error) + hint;
}

// The imports and includes that led to the file that holds the position, innermost first.
std::string route_lines(Session& session, vm::SourcePosition position) {
  constexpr std::size_t most_lines = 12;
  std::string text;
  std::size_t lines = 0;
  for (const Source* source : session.sources().inclusion_chain(position)) {
    const std::optional<Location> step = session.sources().locate(source->wanted_at);
    if (!step) break;
    if (lines++ == most_lines) return text + "  ... and more files\n";
    text += fmt::format("  reached from {}\n", step->label());
  }
  return text;
}

}  // namespace

std::string report(Session& session, const SourceError& error) {
  return headline(session, error.position(), session.language().explain(error)) +
         route_lines(session, error.position());
}

std::string report(Session& session, const vm::Uncaught& uncaught) {
  const Backtrace backtrace(session);
  Language& language = session.language();
  if (const SourceError* error = language.source_error_behind(uncaught.payload)) {
    return report(session, *error) + backtrace.text();
  }
  return headline(session, backtrace.innermost().position,
                  language.explain(uncaught.payload, backtrace)) +
         backtrace.text() + route_lines(session, backtrace.outermost().position);
}

}  // namespace mtvm::frontend

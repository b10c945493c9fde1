#include "frontend/diagnostics/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/diagnostics/hints.h"
#include "vm/primitives/primitive.h"
#include "vm/printer/error_text.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {
namespace {

constexpr std::size_t records_examined = 10'000;
constexpr std::size_t lines_shown = 12;
constexpr std::size_t longest_repeated_run = 4;
constexpr std::size_t widest_excerpt = 160;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

// The source line, with a caret under the column. A long line is cut to the part around it.
std::string excerpt(const Location& location) {
  const std::size_t first =
      location.column > widest_excerpt ? location.column - widest_excerpt / 2 : 1;
  std::string text = first > 1 ? "..." : "";
  std::string indent(text.size(), ' ');
  std::size_t column = 0;
  for (const char byte : location.line_text) {
    if (starts_character(byte) && ++column > first + widest_excerpt) {
      text += "...";
      break;
    }
    if (column < first) continue;
    // A control character in a program must not act on the terminal.
    text += byte != '\t' && std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? '?' : byte;
    if (starts_character(byte) && column < location.column) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{:>5} | {}\n      | {}^\n", location.line, text, indent);
}

std::string headline(Session& session, vm::SourcePosition position, std::string_view message) {
  const std::optional<Location> location = session.sources().locate(position);
  if (!location) return fmt::format("error: {}\n", message);
  return fmt::format("{}: error: {}\n{}", location->label(), message, excerpt(*location));
}

std::string hint_line(const std::string& hint) {
  return hint.empty() ? "" : "hint: " + hint + '\n';
}

// The places that one record stands for: its own, and those that it was inlined into.
std::vector<vm::Origin> inlined_calls(const vm::CodeSpace& code, vm::CodeAddress return_address) {
  std::vector<vm::Origin> chain{code.origin(return_address + -1)};
  while (chain.back().caller != vm::OriginId::none)
    chain.push_back(code.origin(chain.back().caller));
  return chain;
}

// The calls that the user wrote and that are still waiting, innermost first.
std::vector<vm::Origin> waiting_calls(Session& session, std::span<const vm::CodeAddress> returns) {
  const vm::CodeSpace& code = session.machine().code();
  const auto is_the_users = [&](const vm::Origin& origin) {
    const Source* source = session.sources().find(origin.position);
    return source != nullptr && !source->is_system;
  };
  std::vector<vm::Origin> calls;
  for (std::size_t index = 0; index < returns.size(); ++index) {
    std::vector<vm::Origin> chain = inlined_calls(code, returns[index]);
    // Each level of the recursion inside an inlined `map` knows where `map` was called. Only the
    // outermost should say so.
    const bool repeats_caller =
        code.procedure_name(returns[index] + -1) != chain.back().procedure &&
        index + 1 < returns.size() &&
        inlined_calls(code, returns[index + 1]).back().position == chain.back().position;
    if (const auto library = std::find_if_not(chain.rbegin(), chain.rend(), is_the_users);
        repeats_caller && library != chain.rend()) {
      chain.erase(library.base(), chain.end());
    }
    for (const vm::Origin& origin : chain) {
      // The body of a record's accessor says nothing that the message does not.
      const bool is_accessor =
          origin.primitive != nullptr && origin.primitive->name.starts_with("%record");
      if (is_the_users(origin) && !is_accessor) calls.push_back(origin);
    }
  }
  return calls;
}

struct Repetition {
  std::size_t length = 1;
  std::size_t times = 1;
};

// The run at the start of `calls` whose repeats cover the most.
Repetition repetition_at(std::span<const vm::Origin> calls) {
  Repetition best;
  for (std::size_t length = 1; length <= longest_repeated_run; ++length) {
    std::size_t end = length;
    while (end < calls.size() && calls[end].position == calls[end - length].position) ++end;
    const std::size_t times = end / length;
    if (times > 1 && times * length > best.times * best.length + length - 1) best = {length, times};
  }
  return best;
}

std::string backtrace_text(Session& session, std::span<const vm::Origin> calls, bool is_cut) {
  std::string text;
  for (std::size_t lines = 0; !calls.empty() && lines < lines_shown;) {
    const auto [length, times] = repetition_at(calls);
    for (const vm::Origin& call : calls.first(length)) {
      // An inner call without a name is in a lambda, or at the top level of a loaded file.
      const bool is_outermost = !is_cut && &call == &calls.back();
      text += fmt::format("  {} {}\n",
                          call.procedure.is_symbol()
                              ? "in " + session.machine().symbols().name(call.procedure) + ','
                          : is_outermost ? "at top level,"
                                         : "at",
                          session.sources().locate(call.position)->label());
    }
    calls = calls.subspan(length * times);
    lines += length;
    if (times == 1) continue;
    const bool goes_on = is_cut && calls.size() < length;
    text += fmt::format("  ... {} {}{} more time{}\n",
                        length == 1 ? "that call" : fmt::format("those {} calls", length),
                        goes_on ? "at least " : "", times - 1, times == 2 ? "" : "s");
    if (goes_on) return text;
  }
  return calls.empty() && !is_cut ? text : text + "  ... and earlier calls\n";
}

std::string advice(Session& session, vm::Value raised) {
  vm::Heap& heap = session.machine().heap();
  const auto unbound = vm::Value::fixnum(static_cast<std::int64_t>(vm::ErrorKind::unbound));
  if (!heap.is(raised, vm::Kind::error) || heap.field(raised, vm::error_kind) != unbound) return "";
  const vm::Value irritants = heap.field(raised, vm::error_irritants);
  if (!irritants.is_pair() || !heap.car(irritants).is_symbol()) return "";
  const std::string text =
      session.expander().advice_for_unbound(session.machine().symbols().name(heap.car(irritants)));
  return text.empty() ? text : " (" + text + ")";
}

std::string report_raised(Session& session, vm::Value raised, const std::string& message,
                          std::span<const vm::CodeAddress> returns,
                          std::span<const vm::Origin> calls) {
  const vm::SourcePosition position =
      calls.empty() ? vm::SourcePosition::unknown : calls[0].position;
  const bool is_exact = !calls.empty() && calls[0].primitive == nullptr && !returns.empty() &&
                        session.machine().code().origin(returns[0] + -1).position == position;
  return headline(session, position, message + advice(session, raised)) +
         hint_line(hint_for(session, message, position, is_exact));
}

}  // namespace

std::string report(Session& session, const SourceError& error) {
  return headline(session, error.position(), error.what()) + hint_line(hint_for(session, error));
}

std::string report(Session& session, const vm::Uncaught& uncaught) {
  const std::vector<vm::CodeAddress> returns =
      session.machine().stack().backtrace(records_examined);
  const std::vector<vm::Origin> calls = waiting_calls(session, returns);
  const std::string message = vm::describe_raised(session.machine(), uncaught.payload);
  const SourceError* fault = session.expander().fault_behind(message);
  std::string text = fault != nullptr
                         ? report(session, *fault)
                         : report_raised(session, uncaught.payload, message, returns, calls);
  if (calls.size() == 1 && !calls[0].procedure.is_symbol()) return text;
  return text + backtrace_text(session, calls, returns.size() == records_examined);
}

}  // namespace mtvm::frontend

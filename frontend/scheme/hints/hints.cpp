#include "frontend/scheme/hints/hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <initializer_list>
#include <utility>

#include "frontend/diagnostics/backtrace.h"
#include "frontend/scheme/hints/written_text.h"
#include "frontend/scheme/scheme.h"
#include "vm/printer/printer.h"

namespace mtvm::frontend {
namespace {

// Something raised that nothing handled.
struct Failure {
  std::string message;
  vm::ErrorKind kind = vm::ErrorKind::general;
  vm::Value irritant = vm::Value::boolean(false);  // The first.
  const Backtrace& backtrace;
};

Failure failure_of(vm::Machine& machine, vm::Value raised, const Backtrace& backtrace) {
  Failure failure{.message = vm::describe_raised(machine, raised), .backtrace = backtrace};
  vm::Heap& heap = machine.heap();
  if (!heap.is(raised, vm::Kind::error)) return failure;
  failure.kind = static_cast<vm::ErrorKind>(heap.field(raised, vm::error_kind).as_fixnum());
  const vm::Value irritants = heap.field(raised, vm::error_irritants);
  if (irritants.is_pair()) failure.irritant = heap.car(irritants);
  return failure;
}

// Each hint is a function that looks for one slip at the place of the error, and gives "" if it is
// not there.
using Hint = std::string(Session& session, const WrittenText& place);

std::string first_hint(std::initializer_list<Hint*> hints, Session& session,
                       const WrittenText& place) {
  for (Hint* hint : hints) {
    if (std::string text = hint(session, place); !text.empty()) return text;
  }
  return "";
}

bool contains(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

// The first built-in library that exports the name, or "".
std::string library_of(Session& session, std::string_view name) {
  for (const std::string& library : expander_of(session).system_libraries()) {
    if (contains(expander_of(session).system_exports(library), name)) return library;
  }
  return "";
}

// To follow an unbound name: " (did you mean length?)", or "".
std::string advice_on(Session& session, std::string_view unbound) {
  const std::string advice = expander_of(session).advice_for_unbound(unbound);
  return advice.empty() ? "" : " (" + advice + ")";
}

// Anywhere

// Text that is pasted from a book has these.
std::string typographic_mark(std::string_view text) {
  constexpr auto marks = std::to_array<std::pair<std::string_view, char>>(
      {{"‘", '\''}, {"’", '\''}, {"“", '"'}, {"”", '"'}, {"−", '-'}, {"–", '-'}, {"∗", '*'}});
  for (const auto& [mark, plain] : marks) {
    if (text.find(mark) != std::string_view::npos) {
      return fmt::format("{} is a typographic mark; Scheme's is {}", mark, plain);
    }
  }
  return "";
}

// Text that cannot be read or expanded

// A form that starts with an unknown keyword is taken for a call, and fails in its "arguments".
std::string unbound_head(Session& session, const WrittenText& place) {
  for (const WrittenText& form : place.enclosing_forms()) {
    if (expander_of(session).is_unbound_at(form.head(), form.inside().position())) {
      return fmt::format("{} is not bound{}, so its form is taken for a call", form.head(),
                         advice_on(session, form.head()));
    }
  }
  return "";
}

bool is_about_unbound_name(Session& session, const SourceError& error) {
  const WrittenText place(session.sources(), error.position());
  return error.cause() == SourceError::Cause::syntax &&
         std::string_view{error.what()}.starts_with("unbound variable") &&
         expander_of(session).is_unbound_at(place.word(), place.position());
}

std::string missing_parenthesis(Session& session, const WrittenText& place) {
  const std::size_t next = place.rest().find("\n(");
  if (!place.is_form() || next == std::string_view::npos) return "";
  return fmt::format("line {} looks like a new form, so a ) may be missing before it",
                     session.sources().locate(place.skip(next).position())->line);
}

std::string name_outside_parentheses(Session& /*session*/, const WrittenText& place) {
  const WrittenText name = place.inside().after_word();
  if (place.head() != "define" || name.word().empty() || !name.after_word().is_form()) return "";
  return fmt::format("a procedure's name goes inside the parentheses: (define ({} ...) ...)",
                     name.word());
}

std::string racket_heading(Session& /*session*/, const WrittenText& place) {
  return place.word() == "#lang" ? "#lang is Racket's; SICP's names are here without that line"
                                 : "";
}

// Calls of what is no procedure

std::string extra_parentheses(Session& /*session*/, const WrittenText& call) {
  if (call.inside().is_form()) {
    return "this calls the value of the inner form; is there a pair of parentheses too many?";
  }
  if (call.head().empty() || !call.inside().after_word().rest().starts_with(')')) return "";
  return fmt::format("({0}) is a call; for the value itself, write {0} without parentheses",
                     call.head());
}

std::string name_before_parenthesis(Session& /*session*/, const WrittenText& call) {
  const std::string_view before = call.before();
  const std::string_view name = before.substr(before.find_last_of(" \t\r\n()[]'`,@\"") + 1);
  if (name.empty() || !call.enclosing_forms().empty()) return "";
  return fmt::format("a call has the procedure inside the parentheses: ({} ...)", name);
}

std::string infix_operator(Session& /*session*/, const WrittenText& call) {
  constexpr auto operators =
      std::to_array<std::string_view>({"+", "-", "*", "/", "=", "<", ">", "<=", ">="});
  const std::string_view second = call.inside().after_word().word();
  if (!contains(operators, second)) return "";
  return fmt::format("the operator comes first: ({} {} ...)", second, call.head());
}

std::string sign_for_operator(Session& /*session*/, const WrittenText& call) {
  const std::string_view head = call.head();
  if (!head.starts_with('+') || !is_digits(head.substr(1))) return "";
  return fmt::format("{} is a number; to add, write (+ {} ...)", head, head.substr(1));
}

std::string unquoted_list(Session& /*session*/, const WrittenText& call) {
  if (call.inside().rest().find_first_of("0123456789#'\"") != 0) return "";
  return "for a list of data, write '(...) or (list ...)";
}

std::string hidden_built_in(Session& session, const WrittenText& call) {
  // These two are compiled inline, so the call that failed is the one that they make.
  if (call.head() == "apply" || call.head() == "call-with-values") return "";
  if (library_of(session, call.head()).empty()) return "";
  return fmt::format("a variable named {} hides the built-in procedure here", call.head());
}

// SICP explains a promise as a procedure, with a `force` that calls it. A student who types in that
// `force` will apply it to the built-in promises, which are not procedures.
std::string hint_for_called_promise(Session& session) {
  return expander_of(session).is_users_variable("force")
             ? "your own force calls its argument, but the built-in cons-stream and delay make "
               "promises; leave out your definition of force"
             : "a promise is no procedure; (force promise) gives its value";
}

std::string hint_for_call(Session& session, const Failure& failure, const WrittenText& call) {
  if (failure.message.ends_with(" #<promise>")) return hint_for_called_promise(session);
  // The hints below are about a call as the user wrote it. They would mislead about one that a
  // macro made, or that a `cond` clause with => made.
  if (!failure.backtrace.failed_in_users_code() || !call.is_form() ||
      expander_of(session).names_syntax(call.head()) || call.inside().after_word().word() == "=>") {
    return "";
  }
  if (call.inside().is_form() && failure.irritant.is_false()) {
    return "the inner form gave #f, as a search does when it finds nothing";
  }
  return first_hint({name_before_parenthesis, extra_parentheses, infix_operator, sign_for_operator,
                     unquoted_list, hidden_built_in},
                    session, call);
}

// Unbound names

std::string assignment_for_definition(Session& /*session*/, const WrittenText& place) {
  return place.head() == "set!" ? "set! changes a variable that exists; define makes one" : "";
}

std::string earlier_variable_of_let(Session& /*session*/, const WrittenText& name) {
  const std::vector<WrittenText> forms = name.enclosing_forms();
  for (std::size_t index = 0; index + 2 < forms.size(); ++index) {
    const WrittenText bindings = forms[index].inside().after_word();
    if (forms[index].head() != "let" || bindings.position() != forms[index + 1].position())
      continue;
    const std::string_view earlier = forms[index + 2].before().substr(bindings.before().size());
    if (earlier.find(fmt::format("({} ", name.word())) != std::string_view::npos) {
      return "the expressions of a let do not see its variables; those of a let* see earlier ones";
    }
  }
  return "";
}

std::string missing_space(Session& /*session*/, const WrittenText& name) {
  const std::string_view word = name.word();
  if (word.ends_with(',')) return "spaces separate the elements of a form, not commas";
  if (word.size() < 2) return "";
  const bool is_operator = word.find_first_of("+-*/=<>") == 0 && word.front() != word.back() &&
                           std::isalnum(static_cast<unsigned char>(word[1])) != 0;
  if (is_operator && name.before().ends_with('(')) {
    return fmt::format("a space follows the operator: ({} {} ...)", word.front(), word.substr(1));
  }
  // x-1 is probably arithmetic, but after a longer name, as in list-1, the number is part of it.
  if (word.find_first_of("+-*/") != 1 || !is_digits(word.substr(2))) return "";
  return fmt::format("{} is one name; for arithmetic, write ({} {} {})", word, word[1], word[0],
                     word.substr(2));
}

std::string name_from_elsewhere(Session& /*session*/, const WrittenText& name) {
  if (name.word().ends_with(".scm")) {
    return fmt::format("a file's name is a string: \"{}\"", name.word());
  }
  constexpr auto names = std::to_array<std::pair<std::string_view, const char*>>({
      {"define-macro", "the macros here are those of define-syntax and syntax-rules"},
      {"defmacro", "the macros here are those of define-syntax and syntax-rules"},
      {"defun", "a procedure is defined by (define (name parameter ...) body ...)"},
      {"help", "at the REPL, ,help lists the commands"},
      {"print", "display prints a value, and newline ends the line"},
      {"quit", "(exit) leaves, as Ctrl-D does at the REPL"},
      {"require", "a library is imported as in (import (srfi 1)), and a file is run by load"},
      {"return", "a procedure returns the value of its last expression"},
      {"time", "at the REPL, write ,time EXPR; in a program, (runtime) gives the seconds so far"},
      {"use-modules", "a library is imported as in (import (srfi 1))"},
  });
  for (const auto& [foreign, hint] : names) {
    if (name.word() == foreign) return hint;
  }
  return "";
}

// SICP also shows `cons-stream` and `delay` as if they could be procedures.
std::string delaying_procedure(Session& session, const WrittenText& place) {
  for (const WrittenText& form : place.enclosing_forms()) {
    const std::string_view head = form.head();
    if ((head == "cons-stream" || head == "delay") &&
        expander_of(session).is_users_variable(head)) {
      return fmt::format(
          "your own {} is a procedure, so its operands are evaluated at once; the built-in one is "
          "syntax",
          head);
    }
  }
  return "";
}

std::string hint_for_unbound(Session& session, const WrittenText& name) {
  if (std::string mark = typographic_mark(name.word()); !mark.empty()) return mark;
  return first_hint({assignment_for_definition, earlier_variable_of_let, missing_space,
                     name_from_elsewhere, delaying_procedure},
                    session, name);
}

// Other failures

// SICP's evaluator saves the built-in `apply` under another name, and then defines its own. When
// its file is loaded a second time, that other name gets the evaluator's own `apply`.
std::string holds_own_procedure(std::string_view alias, std::string_view name,
                                std::string_view library) {
  return fmt::format(
      "{0} holds your own {1}, as after loading a file twice; (import (only {2} {1})) before "
      "defining it brings back the built-in one",
      alias, name, library);
}

// SICP's `apply` takes two arguments, as the built-in one does. So the mix-up shows not as a wrong
// count of arguments, but as an error inside that `apply` when it is given a built-in procedure.
std::string own_apply_for_built_in(Session& session, const Failure& failure,
                                   const WrittenText& place) {
  const vm::Value caller = failure.backtrace.innermost().procedure;
  if (!failure.irritant.is_procedure() || !caller.is_symbol() ||
      session.machine().symbols().name(caller) != "apply") {
    return "";
  }
  const std::string_view before = place.before();
  const std::size_t saved = before.rfind(" apply)");
  if (saved == std::string_view::npos) return "";
  const std::string_view definition = before.substr(0, saved);
  const std::string_view alias = definition.substr(definition.find_last_of(" \t\n") + 1);
  if (!definition.ends_with(fmt::format("(define {}", alias))) return "";
  return "perhaps " + holds_own_procedure(alias, "apply", "(scheme base)");
}

std::string hint_for_argument_count(Session& session, const Failure& failure,
                                    const WrittenText& call) {
  const std::string callee = failure.message.substr(0, failure.message.find(": "));
  const std::vector<std::string> own = expander_of(session).defined_names();
  if (call.head() == callee || !contains(own, call.head()) || !contains(own, callee)) return "";
  const std::string library = library_of(session, callee);
  return library.empty() ? "" : holds_own_procedure(call.head(), callee, library);
}

std::string hint_for_file(const WrittenText& call) {
  const std::string_view operand = call.inside().after_word().rest();
  if (call.head() != "load" || !operand.starts_with('"')) return "";
  const std::string file = fmt::format("{}.scm", operand.substr(1, operand.find('"', 1) - 1));
  std::error_code ignored;
  return std::filesystem::exists(file, ignored) ? fmt::format("did you mean \"{}\"?", file) : "";
}

std::string hint_for_overflow(Session& session, const Backtrace& backtrace,
                              const WrittenText& place) {
  if (std::string hint = delaying_procedure(session, place); !hint.empty()) return hint;
  const vm::SourcePosition runaway = backtrace.runaway_library_call();
  if (runaway == vm::SourcePosition::unknown) return "does the recursion reach its base case?";
  // The outermost form around that call is (define NAME ...) or (define (NAME ...) ...).
  const WrittenText call(session.sources(), runaway);
  const WrittenText target = call.inside().enclosing_forms().at(0).inside().after_word();
  const std::string_view name = target.is_form() ? target.head() : target.word();
  return fmt::format(
      "the recursion is in {}; is a list circular, a stream endless, or a base case missed?",
      name.starts_with('%') ? "the library" : name);
}

// cadr and its kind are compiled a step at a time, so they complain of a part of their argument.
bool takes_several_steps(const vm::Primitive* primitive) {
  const std::string_view name = primitive == nullptr ? "" : primitive->name;
  return name.size() > 3 && name.starts_with('c') && name.ends_with('r') &&
         name.find_first_not_of("ad", 1) == name.size() - 1;
}

std::string hint_for_argument(const Failure& failure) {
  if (failure.irritant == vm::Value::unspecified()) {
    return "#<unspecified> is the value of display, set! and the like, and of an if or cond with "
           "no branch for the case";
  }
  const vm::Primitive* primitive = failure.backtrace.innermost().primitive;
  if (failure.irritant != vm::Value::null() || !takes_several_steps(primitive)) return "";
  return fmt::format("the list is too short for {}", primitive->name);
}

std::string hint_for(Session& session, const SourceError& error) {
  const WrittenText place(session.sources(), error.position());
  switch (error.cause()) {
    case SourceError::Cause::unfinished: return missing_parenthesis(session, place);
    case SourceError::Cause::lexical: return racket_heading(session, place);
    case SourceError::Cause::file: return "";
    case SourceError::Cause::syntax: break;
  }
  if (is_about_unbound_name(session, error)) return hint_for_unbound(session, place);
  if (std::string mark = typographic_mark(error.what()); !mark.empty()) return mark;
  return first_hint({unbound_head, name_outside_parentheses}, session, place);
}

std::string hint_for(Session& session, const Failure& failure) {
  const Backtrace& backtrace = failure.backtrace;
  const WrittenText place(session.sources(), backtrace.innermost().position);
  switch (failure.kind) {
    case vm::ErrorKind::not_a_procedure: return hint_for_call(session, failure, place);
    case vm::ErrorKind::argument_count: return hint_for_argument_count(session, failure, place);
    case vm::ErrorKind::unbound: return hint_for_unbound(session, place);
    case vm::ErrorKind::stack_overflow: return hint_for_overflow(session, backtrace, place);
    case vm::ErrorKind::file: return hint_for_file(place);
    default: break;
  }
  const std::string hint = own_apply_for_built_in(session, failure, place);
  return hint.empty() ? hint_for_argument(failure) : hint;
}

}  // namespace

Explanation explain_with_hint(Session& session, const SourceError& error) {
  std::string message = error.what();
  if (is_about_unbound_name(session, error)) {
    message += advice_on(session, WrittenText(session.sources(), error.position()).word());
  }
  return {message, hint_for(session, error)};
}

Explanation explain_with_hint(Session& session, vm::Value raised, const Backtrace& backtrace) {
  const Failure failure = failure_of(session.machine(), raised, backtrace);
  std::string message = failure.message;
  if (failure.kind == vm::ErrorKind::unbound && failure.irritant.is_symbol()) {
    message += advice_on(session, session.machine().symbols().name(failure.irritant));
  }
  return {message, hint_for(session, failure)};
}

}  // namespace mtvm::frontend

#include "vm/code/clause.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

namespace mtvm::vm {
namespace {

std::string describe_range(const Clause& range) {
  if (range.has_rest()) return fmt::format("at least {}", range.least);
  if (range.most == range.least) return std::to_string(range.least);
  return fmt::format("{} {} {}", range.least, range.most == range.least + 1 ? "or" : "to",
                     range.most);
}

// "2 arguments", "1 to 3 arguments", "0 or at least 2 arguments".
std::string describe_arities(std::vector<Clause> clauses) {
  std::ranges::sort(clauses, {}, &Clause::least);
  std::string text;
  Clause range = clauses.front();
  for (const Clause& clause : clauses) {
    if (range.has_rest() || clause.least <= range.most + 1) {
      range.most = std::max(range.most, clause.most);
    } else {
      text += describe_range(range) + " or ";
      range = clause;
    }
  }
  const bool is_singular = (range.has_rest() ? range.least : range.most) == 1;
  return text + describe_range(range) + (is_singular ? " argument" : " arguments");
}

}  // namespace

std::vector<Clause> clauses_of(Machine& machine, Value closure) {
  std::vector<Clause> clauses;
  find_clause(machine, closure, [&](const Clause& clause) {
    clauses.push_back(clause);
    return false;
  });
  return clauses;
}

void fail_arity(Machine& machine, Value closure, std::size_t count) {
  const std::vector<Clause> clauses = clauses_of(machine, closure);
  const Value symbol = machine.code().procedure_name(clauses.front().entry);
  const std::string name =
      symbol.is_symbol() ? machine.symbols().name(symbol) : "anonymous procedure";
  if (clauses.front().least == impossible_argument_count) {
    throw Error(name + ": a case-lambda with no clauses cannot be called", {},
                ErrorKind::argument_count);
  }
  throw Error(fmt::format("{}: expected {}, got {}", name, describe_arities(clauses), count), {},
              ErrorKind::argument_count);
}

}  // namespace mtvm::vm

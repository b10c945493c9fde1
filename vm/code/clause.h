#pragma once

// A closure's code is a chain of clauses, each of which starts with an Entry instruction.
// Everything here may fault on the heap and the code space.

#include <cstddef>
#include <limits>
#include <vector>

#include "vm/bytecode/opcode.h"
#include "vm/machine.h"
#include "vm/primitives/primitive.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm {

struct Clause {
  static constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

  CodeAddress entry;
  CodeAddress next;  // Zero after the last.
  std::size_t least;
  std::size_t most;
  const Primitive* primitive;  // If set, it takes the place of a body.

  // A search that fails gives `Clause{}`. GCC copies a Clause that is `const` or in a std::optional
  // through memory, and the stall doubles the time of Evaluator::call_closure.
  [[nodiscard]] bool exists() const { return entry != CodeAddress{}; }
  [[nodiscard]] bool accepts(std::size_t count) const { return count >= least && count <= most; }
  [[nodiscard]] bool has_rest() const { return most == any_number; }
  [[nodiscard]] CodeAddress body() const { return entry + traits(Opcode::Entry).words; }
};

inline Clause read_clause(CodeSpace& code, CodeAddress address) {
  const Instruction* entry = code.read(address);
  const CodeAddress next{entry->address()};
  const std::size_t data = entry[1].data().bits();
  const auto convention = static_cast<Convention>(entry->b);
  if (convention < Convention::primitive) {
    return {address, next, data, convention == Convention::rest ? Clause::any_number : data,
            nullptr};
  }
  const Primitive& primitive = code.primitive(static_cast<std::uint16_t>(data));
  const std::size_t least = primitive.required;
  return {address, next, least, primitive.rest ? Clause::any_number : least + primitive.optional,
          &primitive};
}

// The first of the closure's clauses that `is_wanted`.
template <class Predicate>
Clause find_clause(Machine& machine, Value closure, Predicate is_wanted) {
  for (CodeAddress address = machine.heap().header(closure).code(); address != CodeAddress{};) {
    Clause clause = read_clause(machine.code(), address);
    if (is_wanted(clause)) return clause;
    address = clause.next;
  }
  return {};
}

// The clause that takes a call with `count` arguments.
inline Clause clause_for(Machine& machine, Value closure, std::size_t count) {
  return find_clause(machine, closure, [=](const Clause& clause) { return clause.accepts(count); });
}

std::vector<Clause> clauses_of(Machine& machine, Value closure);

// Throws the Error for a call that no clause takes.
[[noreturn]] void fail_arity(Machine& machine, Value closure, std::size_t count);

}  // namespace mtvm::vm

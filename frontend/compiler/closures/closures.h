#pragma once

// Decides how each lambda reaches its free variables, and which variables need a box. loops.cpp
// finds the lambdas that need no procedure, and pack_variables.cpp and limit_registers.cpp split
// one that is too large.

#include <deque>
#include <unordered_set>
#include <vector>

#include "frontend/compiler/object_builder.h"
#include "frontend/compiler/side_table.h"

namespace mtvm::frontend {

using Loops = std::unordered_set<const core::Letrec*>;

// The Letrecs whose procedures are only ever called with the continuation of the Letrec itself.
// Those need no closure and no record: their parameters are registers, and calls of them jumps.
Loops find_loops(Expression* expression);

struct Group;

// Where the code generator has put a variable, in the procedure that it is working on.
struct Home {
  std::uint8_t holder = 0;  // A register.
  bool is_field = false;    // The variable is at heap[r[holder] + displacement].
  std::int32_t displacement = 0;
};

// One lambda of a Group.
struct Member {
  core::Lambda* lambda;
  Group* group;
  Variable* variable;  // Null for an anonymous lambda.
  bool escapes;        // It is used other than by direct calls.
  CodeLabels labels{};
  std::optional<vm::CellId> static_closure{};
  std::uint8_t first_register = 0;  // Of a loop's parameters.
  bool is_placed = false;           // A loop's label is behind the code being generated.
};

// The lambdas of one Letrec, or one anonymous lambda.
struct Group {
  enum class Kind : std::uint8_t {
    loop,     // Part of the enclosing procedure.
    closed,   // Nothing is captured; a closure, if one is needed, is made once when loading.
    lifted,   // Calls pass what is captured as further arguments.
    closure,  // A closure holds what is captured, and then the holders if there are several.
  };

  Kind kind = Kind::closure;
  std::vector<Member*> members{};
  std::vector<Variable*> captured{};
  // The members that have a closure: those that escape, or else the first. The rest use the first.
  std::vector<Member*> holders{};

  Group* parent = nullptr;
  std::size_t number = 0;  // Rises in the order in which groups are met.
};

// The variable whose closure the member runs with, if its group's kind is `closure`.
inline Variable* const& closure_variable(const Member& member) {
  return (member.escapes ? &member : member.group->holders[0])->variable;
}

struct VariableUse {
  Group* owner;
  Member* procedure = nullptr;
  bool is_used = false;
  bool is_captured = false;
  bool is_boxed = false;
  Home home{};
  std::size_t last_group = 0;          // The newest group that there was when it was last seen.
  const Group* captured_by = nullptr;  // The last group that was settled with it.
};

// Thrown for a lambda that needs pack_variables and limit_registers before it can have code.
struct LambdaIsTooLarge {};

// Prepares a lambda for limit_registers.
//
// A large group of procedures is built by assignment, which needs no registers all at once.
//
// Where hundreds of variables in scope are still needed, they go in a vector and are read
// from there. Otherwise each nested closure, such as those that limit_registers makes, would copy
// them all, which is quadratic. A vector keeps all its values alive for as long as it needs one.
void pack_variables(core::Lambda& lambda, NodeMaker& nodes);

// For a lambda whose code would need more than `limit` registers, after pack_variables. Wherever
// registers may run short, the rest of the expression becomes a procedure of its own, which reaches
// the variables so far through its closure. Unlike a spill area, that is right when a continuation
// is re-entered.
void limit_registers(core::Lambda& lambda, unsigned limit, NodeMaker& nodes);

class ClosureAnalysis {
 public:
  // Unless `may_reenter`, no continuation is ever captured, so a record is never copied.
  // Throws LambdaIsTooLarge.
  ClosureAnalysis(const StaticProcedure& root, bool may_reenter);

  // The root's comes first.
  std::deque<Group>& groups() { return groups_; }
  // These take only what is inside the root.
  VariableUse& use_of(const Variable* variable) { return *uses_.find(variable); }
  Member& member_of(const core::Lambda* lambda) { return *members_.find(lambda); }

 private:
  void visit(Expression* expression);
  void visit_group(std::span<const core::Binding> bindings, bool is_loop);
  void visit_let(core::Let& let);
  void declare(Variable* variable);
  void note_use(Variable* variable);
  void settle(Group& group);

  bool is_packed_;
  std::size_t depth_ = 0;
  Loops loops_;
  std::deque<Group> groups_;
  SideTable<core::Lambda, Member> members_;
  SideTable<Variable, VariableUse> uses_;
  std::vector<std::pair<VariableUse*, bool>> assigned_;  // And whether its scope makes a call.
  Group* current_ = nullptr;
  std::size_t calls_ = 0;
};

}  // namespace mtvm::frontend

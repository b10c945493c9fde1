

#include "frontend/compiler/closures/closures.h"

namespace mtvm::frontend {
namespace {

// These are upper bounds on what the code generator takes.
// At a procedure's start: its arguments, lifted variables included, and its closure.
constexpr std::size_t entry_registers = vm::max_register_arguments + 1;
// For one expression whose operands are leaves or calls of thunks.
constexpr std::size_t working_registers = vm::max_register_arguments + 5;

class RegisterLimiter {
 public:
  RegisterLimiter(core::Lambda& root, unsigned limit, NodeMaker& nodes)
      : loops_(find_loops(&root)), most_in_use_(limit - working_registers), nodes_(nodes) {}

  void visit_procedure(core::Lambda& lambda, std::size_t in_use = entry_registers) {
    for (core::Clause& clause : lambda.clauses) visit(clause.body, in_use);
  }

 private:
  void visit(Expression*& expression, std::size_t in_use) {
    if (auto* lambda = as<core::Lambda>(expression)) return visit_procedure(*lambda);
    if (size_up_to(expression, 1) == 1 && expression->form != Form::assumption) return;
    if (in_use > most_in_use_) {
      core::Lambda* thunk = nodes_.thunk(expression);
      expression = nodes_.make<Invocation>(thunk, Expressions{});
      return visit_procedure(*thunk);
    }
    if (auto* let = as<core::Let>(expression)) return visit_let(*let, in_use);
    if (auto* letrec = as<core::Letrec>(expression)) return visit_letrec(*letrec, in_use);
    if (is_long_primitive_call(expression)) return;

    const bool is_call = expression->form == Form::invocation;
    const bool holds_operands = is_call || expression->form == Form::primitive_call;
    if (is_call) ++in_use;
    for_each_child(expression, [&](Expression*& child) {
      visit(child, in_use);
      if (holds_operands) ++in_use;
    });
  }

  void visit_let(core::Let& let, std::size_t in_use) {
    const std::size_t room = most_in_use_ + 1 - in_use;
    if (let.bindings.size() > room) {
      let.body = nodes_.make<core::Let>(let.bindings.subspan(room), let.body);
      let.bindings = let.bindings.first(room);
    }
    for (core::Binding& binding : let.bindings) visit(binding.value, in_use++);
    visit(let.body, in_use);
  }

  void visit_letrec(core::Letrec& letrec, std::size_t in_use) {
    const bool is_loop = loops_.contains(&letrec);
    // A loop may yet become a procedure, if a jump to it ends up in a thunk.
    in_use += letrec.bindings.size();
    for (const core::Binding& binding : letrec.bindings) {
      auto* lambda = as<core::Lambda>(binding.value);
      if (is_loop) {
        visit_procedure(*lambda, in_use + lambda->clauses[0].parameters.size());
      } else {
        visit_procedure(*lambda);
      }
    }
    visit(letrec.body, in_use);
  }

  Loops loops_;
  std::size_t most_in_use_;
  NodeMaker& nodes_;
};

}  // namespace

void limit_registers(core::Lambda& lambda, unsigned limit, NodeMaker& nodes) {
  RegisterLimiter{lambda, limit, nodes}.visit_procedure(lambda);
}

}  // namespace mtvm::frontend

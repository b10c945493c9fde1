#include <algorithm>
#include <vector>

#include "frontend/compiler/closures/closures.h"

namespace mtvm::frontend {
namespace {

// Gives a number to each continuation: an expression in tail position shares its parent's, and any
// other gets a fresh one. The bodies of a Letrec's lambdas share a fresh one too. If every use of
// those lambdas is a call with that number or the Letrec's own, it is a loop, and the two numbers
// are merged (`same_as_` is a union-find forest). Inner Letrecs are decided first.
class LoopFinder {
 public:
  using Continuation = std::size_t;

  Continuation fresh() {
    same_as_.push_back(same_as_.size());
    return same_as_.back();
  }

  void visit(Expression* expression, Continuation continuation) {
    if (auto* letrec = as<core::Letrec>(expression)) return visit_letrec(*letrec, continuation);
    auto* call = as<Invocation>(expression);
    if (Candidate* member = member_of(call != nullptr ? call->procedure : expression)) {
      const core::Clause* clause =
          call != nullptr ? direct_clause(*member->lambda, call->arguments.size()) : nullptr;
      const bool could_jump =
          clause != nullptr && !clause->has_rest && member->lambda->clauses.size() == 1;
      member->uses->push_back(could_jump ? continuation : fresh());
      if (call == nullptr) return;
      for (Expression* argument : call->arguments) visit(argument, fresh());
      return;
    }
    if (auto* lambda = as<core::Lambda>(expression)) return visit_clauses(*lambda, fresh());
    for_each_child(expression, [&](Expression*& child) {
      visit(child, is_result_of(expression, child) ? continuation : fresh());
    });
  }

  Loops loops;

 private:
  // A procedure of a Letrec, and the continuations with which that Letrec's procedures are used.
  struct Candidate {
    const core::Lambda* lambda;
    std::vector<Continuation>* uses;
  };

  Candidate* member_of(Expression* expression) {
    const Variable* variable = referenced_variable(expression);
    return variable != nullptr ? members_.find(variable) : nullptr;
  }

  Continuation settled(Continuation continuation) {
    while (same_as_[continuation] != continuation) {
      continuation = same_as_[continuation] = same_as_[same_as_[continuation]];
    }
    return continuation;
  }

  void visit_clauses(const core::Lambda& lambda, Continuation continuation) {
    for (const core::Clause& clause : lambda.clauses) visit(clause.body, continuation);
  }

  void visit_letrec(const core::Letrec& letrec, Continuation outside) {
    std::vector<Continuation> uses;
    for (const auto& [variable, value] : letrec.bindings) {
      members_[variable] = {as<core::Lambda>(value), &uses};
    }
    const Continuation inside = fresh();
    for (const core::Binding& binding : letrec.bindings) {
      visit_clauses(*as<core::Lambda>(binding.value), inside);
    }
    visit(letrec.body, outside);
    const bool is_loop = !uses.empty() && std::ranges::all_of(uses, [&](Continuation use) {
      return settled(use) == inside || settled(use) == outside;
    });
    if (is_loop) {
      same_as_[inside] = outside;
      loops.insert(&letrec);
    }
  }

  std::vector<Continuation> same_as_;
  SideTable<Variable, Candidate> members_;
};

}  // namespace

Loops find_loops(Expression* expression) {
  LoopFinder finder;
  finder.visit(expression, finder.fresh());
  return std::move(finder.loops);
}

}  // namespace mtvm::frontend

#include "frontend/compiler/closures/closures.h"

#include <algorithm>

#include "frontend/core/restorer.h"

namespace mtvm::frontend {

namespace {

// Each lifted variable costs a move at every call; a closure costs a load at every use.
constexpr std::size_t max_lifted_variables = 6;
// Each of a nest of lambdas may copy the variables of all those around it.
constexpr std::size_t max_unpacked_depth = 256;

bool can_lift(const Group& group) {
  return group.captured.size() <= max_lifted_variables &&
         std::ranges::all_of(group.members, [&](const Member* member) {
           return !member->escapes &&
                  std::ranges::all_of(member->lambda->clauses, [&](const core::Clause& clause) {
                    return clause.parameters.size() + group.captured.size() <=
                           vm::max_register_arguments;
                  });
         });
}

}  // namespace

ClosureAnalysis::ClosureAnalysis(const StaticProcedure& root, bool may_reenter)
    : is_packed_(root.is_packed), loops_(find_loops(root.lambda)) {
  visit(root.lambda);
  // Outermost first, since what a group captures depends on how the groups around it are made.
  for (Group& group : groups_) {
    if (group.kind != Group::Kind::loop) settle(group);
  }
  // Capturing a continuation copies records, and each copy must see the same variable.
  for (const auto& [use, makes_call] : assigned_) {
    use->is_boxed = use->is_captured || (may_reenter && makes_call);
  }
}

void ClosureAnalysis::declare(Variable* variable) { uses_[variable] = {current_}; }

void ClosureAnalysis::note_use(Variable* variable) {
  VariableUse& use = use_of(variable);
  for (Group* group = current_; group != use.owner && group->number > use.last_group;
       group = group->parent) {
    use.is_captured = true;
    if (use.procedure == nullptr || use.procedure->group != group) {
      group->captured.push_back(variable);
    }
  }
  use.is_used = true;
  use.last_group = groups_.size();
}

void ClosureAnalysis::visit(Expression* expression) {
  if (auto* let = as<core::Let>(expression)) return visit_let(*let);
  if (as<core::Lambda>(expression) != nullptr) {
    return visit_group(std::array{core::Binding{nullptr, expression}}, false);
  }
  if (auto* letrec = as<core::Letrec>(expression)) {
    visit_group(letrec->bindings, loops_.contains(letrec));
    return visit(letrec->body);
  }
  if (auto* call = as<Invocation>(expression)) {
    Variable* variable = referenced_variable(call->procedure);
    const Member* callee = variable != nullptr ? use_of(variable).procedure : nullptr;
    if (callee == nullptr || callee->group->kind != Group::Kind::loop) ++calls_;
    if (callee != nullptr && direct_clause(*callee->lambda, call->arguments.size()) != nullptr) {
      note_use(variable);
      for (Expression* argument : call->arguments) visit(argument);
      return;
    }
  } else if (Variable* variable = used_variable(expression)) {
    note_use(variable);
    if (Member* procedure = use_of(variable).procedure) procedure->escapes = true;
  }
  for_each_child(expression, [&](Expression* child) { visit(child); });
}

void ClosureAnalysis::visit_let(core::Let& let) {
  std::vector<std::pair<VariableUse*, std::size_t>> assigned;
  for (const auto& [variable, value] : let.bindings) {
    visit(value);
    declare(variable);
    if (variable->assigned) assigned.emplace_back(&use_of(variable), calls_);
  }
  visit(let.body);
  for (const auto& [use, calls_before] : assigned)
    assigned_.emplace_back(use, calls_ > calls_before);
}

void ClosureAnalysis::visit_group(std::span<const core::Binding> bindings, bool is_loop) {
  Group& group = groups_.emplace_back(Group{.parent = current_, .number = groups_.size() + 1});
  if (is_loop) group.kind = Group::Kind::loop;
  for (const auto& [variable, value] : bindings) {
    auto* lambda = as<core::Lambda>(value);
    Member& member = members_[lambda] = {lambda, &group, variable, variable == nullptr};
    group.members.push_back(&member);
    if (variable == nullptr) continue;
    declare(variable);
    use_of(variable).procedure = &member;
  }

  const std::size_t calls_outside = calls_;
  const core::Restorer nesting{depth_};
  if (!is_loop && ++depth_ > max_unpacked_depth && !is_packed_) throw LambdaIsTooLarge{};
  if (!is_loop) current_ = &group;
  for (const Member* member : group.members) {
    for (const core::Clause& clause : member->lambda->clauses) {
      for (Variable* parameter : clause.parameters) declare(parameter);
      visit(clause.body);
    }
  }
  current_ = group.parent;
  if (!is_loop) calls_ = calls_outside;
}

// Replaces each procedure among the free variables with what is needed to use it.
void ClosureAnalysis::settle(Group& group) {
  const std::vector<Variable*> free = std::exchange(group.captured, {});
  const auto capture = [&](Variable* variable) {
    if (std::exchange(use_of(variable).captured_by, &group) != &group) {
      group.captured.push_back(variable);
    }
  };
  for (Variable* variable : free) {
    const Member* procedure = use_of(variable).procedure;
    if (procedure == nullptr) {
      capture(variable);
    } else if (procedure->group->kind == Group::Kind::closure) {
      capture(closure_variable(*procedure));
    } else {
      std::ranges::for_each(procedure->group->captured, capture);
    }
  }

  if (group.captured.empty()) {
    group.kind = Group::Kind::closed;
  } else if (can_lift(group)) {
    group.kind = Group::Kind::lifted;
  } else {
    std::ranges::copy_if(group.members, std::back_inserter(group.holders), &Member::escapes);
    if (group.holders.empty()) group.holders.push_back(group.members[0]);
  }
}

}  // namespace mtvm::frontend

#include "frontend/compiler/optimize/prune.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace mtvm::frontend {
namespace {

using core::as;
using core::Expression;
using core::Variable;

// Whether it is plain that the value is #t or #f.
bool is_boolean(Expression* expression, int depth = 4) {
  if (auto* call = as<core::PrimitiveCall>(expression)) {
    const std::string_view name = call->primitive->name;
    return name.ends_with('?') || name == "not" || name.find_first_not_of("<=>") == name.npos;
  }
  if (auto* conditional = as<core::Conditional>(expression)) {
    return depth > 0 && is_boolean(conditional->consequent, depth - 1) &&
           is_boolean(conditional->alternative, depth - 1);
  }
  const std::optional<vm::Value> value = immediate_value(expression);
  return value && value->is_boolean();
}

// A variable's note is the last call of it that was counted.
class Pruner {
 public:
  explicit Pruner(NodeMaker& nodes) : nodes_(nodes) {}

  // Counts references, scope before value, so that what only dead code uses is dead too.
  void count(Expression*& expression) {
    if (auto* let = as<core::Let>(expression)) return count_let(*let);
    if (as<core::Letrec>(expression) != nullptr) return count_letrec(expression);
    if (Variable* variable = referenced_variable(expression)) {
      ++variable->references;
      if (used_as_value_.contains(variable)) used_as_value_[variable] = true;
    } else if (auto* lambda = as<core::Lambda>(expression)) {
      for (const core::Clause& clause : lambda->clauses) {
        for (Variable* parameter : clause.parameters) parameter->references = 0;
      }
    } else if (auto* call = as<core::Call>(expression)) {
      if (Variable* callee = referenced_variable(call->procedure)) {
        ++callee->references;
        callee->note = call;
        for (Expression*& argument : call->arguments) count(argument);
        return;
      }
    }
    for_each_child(expression, [&](Expression*& child) { count(child); });
  }

  void move(Expression*& expression, bool is_test) {
    if (auto* call = as<core::Call>(expression)) expression = bring_callee(call);
    auto* conditional = as<core::Conditional>(expression);
    auto* negation = as_call_of(expression, "not");
    for_each_child(expression, [&](Expression*& child) {
      move(child, negation != nullptr || (conditional != nullptr && &child == &conditional->test) ||
                      (is_test && is_result_of(expression, child)));
    });
    if (auto* let = as<core::Let>(expression)) {
      simplify_or(*let, is_test);
      while (!let->bindings.empty() && substitute(let->bindings.back(), let->body)) {
        let->bindings = let->bindings.first(let->bindings.size() - 1);
      }
      if (let->bindings.empty()) expression = let->body;
    }
  }

 private:
  static void forget(std::span<core::Binding> bindings) {
    for (const core::Binding& binding : bindings) {
      binding.variable->references = 0;
      binding.variable->note = nullptr;
    }
  }

  void count_let(core::Let& let) {
    forget(let.bindings);
    count(let.body);
    auto kept = let.bindings.end();
    for (auto binding = kept; binding-- != let.bindings.begin();) {
      Variable* variable = binding->variable;
      if (variable->references == 0 && !variable->assigned && is_removable(binding->value))
        continue;
      count(binding->value);
      *--kept = *binding;
    }
    let.bindings = {kept, let.bindings.end()};
  }

  void count_letrec(Expression*& expression) {
    auto* letrec = as<core::Letrec>(expression);
    forget(letrec->bindings);
    count(letrec->body);
    std::uint32_t outside_references = 0;
    core::Call* only_call = nullptr;
    for (const auto& [variable, value] : letrec->bindings) {
      outside_references += variable->references;
      if (variable->note != nullptr) only_call = static_cast<core::Call*>(variable->note);
    }
    if (outside_references == 0) {
      expression = letrec->body;
      return;
    }
    for (const core::Binding& binding : letrec->bindings) used_as_value_[binding.variable] = false;
    for (core::Binding& binding : letrec->bindings) count(binding.value);
    // The call may run many times, and each would make a closure that is not `eq?` to the last.
    const bool has_identity = std::ranges::any_of(
        letrec->bindings, [&](const core::Binding& each) { return used_as_value_[each.variable]; });
    if (outside_references == 1 && only_call != nullptr && !has_identity) {
      expression = letrec->body;
      moving_.emplace(only_call, letrec);
    }
  }

  Expression* bring_callee(core::Call* call) {
    const auto found = moving_.find(call);
    if (found == moving_.end()) return call;
    core::Letrec* letrec = found->second;
    moving_.erase(found);

    const auto& [callee, value] = letrec->bindings[0];
    const core::Clause* clause = matching_clause(*as<core::Lambda>(value), call->arguments.size());
    const bool is_recursive = letrec->bindings.size() > 1 || callee->references > 1;
    if (is_recursive || clause == nullptr || clause->has_rest) {
      letrec->body = call;
      return letrec;
    }
    std::vector<core::Binding> bindings;
    for (std::size_t index = 0; index < clause->parameters.size(); ++index) {
      bindings.push_back({clause->parameters[index], call->arguments[index]});
    }
    return nodes_.make<core::Let>(nodes_.arena().copy(bindings), clause->body);
  }

  // (let ((t a)) (if t t b)) is (let ((t a)) (if t #t b)) if it is a test, or `a` is a boolean.
  void simplify_or(core::Let& let, bool is_test) {
    auto* conditional = as<core::Conditional>(let.body);
    if (conditional == nullptr || let.bindings.empty()) return;
    const auto& [variable, value] = let.bindings.back();
    if (referenced_variable(conditional->test) == variable &&
        referenced_variable(conditional->consequent) == variable &&
        (is_test || (!variable->assigned && is_boolean(value)))) {
      conditional->consequent = nodes_.constant(vm::Value::boolean(true));
      --variable->references;
    }
  }

  static bool substitute(const core::Binding& binding, Expression*& body) {
    if (binding.variable->references != 1 || binding.variable->assigned) return false;
    Expression** slot = &body;
    for (int depth = 0; depth < 8 && slot != nullptr; ++depth) {
      if (referenced_variable(*slot) == binding.variable) {
        *slot = binding.value;
        return true;
      }
      slot = first_evaluated(*slot, binding.variable);
    }
    return false;
  }

  // The first child that is either `wanted` or does some work, if it is sure to be evaluated once.
  static Expression** first_evaluated(Expression* expression, const Variable* wanted) {
    if (auto* conditional = as<core::Conditional>(expression)) return &conditional->test;
    if (expression->form == core::Form::lambda || expression->form == core::Form::letrec ||
        expression->form == core::Form::assumption || is_long_primitive_call(expression)) {
      return nullptr;
    }
    Expression** first = nullptr;
    for_each_child(expression, [&](Expression*& child) {
      if (first == nullptr && (!is_trivial(child) || referenced_variable(child) == wanted)) {
        first = &child;
      }
    });
    return first;
  }

  NodeMaker& nodes_;
  std::unordered_map<core::Call*, core::Letrec*> moving_;
  // For a Letrec's variables: whether its own lambdas do more than call them.
  std::unordered_map<const Variable*, bool> used_as_value_;
};

}  // namespace

void prune(Expression*& expression, NodeMaker& nodes) {
  Pruner pruner{nodes};
  pruner.count(expression);
  pruner.move(expression, false);
}

}  // namespace mtvm::frontend

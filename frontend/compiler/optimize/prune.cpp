#include <algorithm>
#include <unordered_map>
#include <vector>

#include "frontend/compiler/optimize/simplifier.h"

namespace mtvm::frontend {
namespace {

// Whether it is plain that the value is #t or #f.
bool is_boolean(Expression* expression, int depth = 4) {
  if (auto* call = as<PrimitiveCall>(expression)) return call->primitive->has(vm::Trait::boolean);
  if (auto* conditional = as<core::Conditional>(expression)) {
    return depth > 0 && is_boolean(conditional->consequent, depth - 1) &&
           is_boolean(conditional->alternative, depth - 1);
  }
  const std::optional<vm::Value> value = immediate_value(expression);
  return value && value->is_boolean();
}

class Pruner {
 public:
  explicit Pruner(NodeMaker& nodes) : nodes_(nodes) {}

  // Counts references, scope before value, so that what only dead code uses is dead too.
  void count(Expression*& expression) {
    if (auto* let = as<core::Let>(expression)) return count_let(*let);
    if (as<core::Letrec>(expression) != nullptr) return count_letrec(expression);
    if (Variable* variable = referenced_variable(expression)) {
      Usage& usage = usages_[variable];
      ++usage.references;
      usage.is_used_as_value = true;
    } else if (auto* call = as<Invocation>(expression)) {
      if (Variable* callee = referenced_variable(call->procedure)) {
        Usage& usage = usages_[callee];
        ++usage.references;
        usage.last_call = call;
        for (Expression*& argument : call->arguments) count(argument);
        return;
      }
    }
    for_each_child(expression, [&](Expression*& child) { count(child); });
  }

  void move(Expression*& expression, bool is_test) {
    if (auto* call = as<Invocation>(expression)) expression = bring_callee(call);
    auto* conditional = as<core::Conditional>(expression);
    auto* negation = as_call_of(expression, vm::Intrinsic::is_false);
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
  struct Usage {
    std::uint32_t references = 0;
    Invocation* last_call = nullptr;  // The last that was counted.
    bool is_used_as_value = false;    // Something does more than call it.
  };

  void count_let(core::Let& let) {
    count(let.body);
    auto kept = let.bindings.end();
    for (auto binding = kept; binding-- != let.bindings.begin();) {
      Variable* variable = binding->variable;
      if (usages_[variable].references == 0 && !variable->assigned && is_removable(binding->value))
        continue;
      count(binding->value);
      *--kept = *binding;
    }
    let.bindings = {kept, let.bindings.end()};
  }

  void count_letrec(Expression*& expression) {
    auto* letrec = as<core::Letrec>(expression);
    count(letrec->body);
    std::uint32_t outside_references = 0;
    Invocation* only_call = nullptr;
    for (const auto& [variable, value] : letrec->bindings) {
      Usage& usage = usages_[variable];
      outside_references += usage.references;
      if (usage.last_call != nullptr) only_call = usage.last_call;
      usage.is_used_as_value = false;  // From here on it tells only of the lambdas' own uses.
    }
    if (outside_references == 0) {
      expression = letrec->body;
      return;
    }
    for (core::Binding& binding : letrec->bindings) count(binding.value);
    // The call may run many times, and each would make a closure that is not identical to the last.
    const bool has_identity = std::ranges::any_of(letrec->bindings, [&](const core::Binding& each) {
      return usages_[each.variable].is_used_as_value;
    });
    if (outside_references == 1 && only_call != nullptr && !has_identity) {
      expression = letrec->body;
      moving_.emplace(only_call, letrec);
    }
  }

  // If this is the only call of a Letrec that `count_letrec` took out, puts the Letrec around it,
  // or turns the two into a Let.
  Expression* bring_callee(Invocation* call) {
    const auto found = moving_.find(call);
    if (found == moving_.end()) return call;
    core::Letrec* letrec = found->second;
    moving_.erase(found);

    const auto& [callee, value] = letrec->bindings[0];
    const core::Clause* clause = matching_clause(*as<core::Lambda>(value), call->arguments.size());
    const bool is_recursive = letrec->bindings.size() > 1 || usages_[callee].references > 1;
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
      --usages_[variable].references;
    }
  }

  // Moves a value to its variable's only use, if nothing would be evaluated between the two.
  bool substitute(const core::Binding& binding, Expression*& body) {
    if (usages_[binding.variable].references != 1 || binding.variable->assigned) return false;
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
    if (expression->form == Form::lambda || expression->form == Form::letrec ||
        expression->form == Form::assumption || is_long_primitive_call(expression)) {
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
  std::unordered_map<Invocation*, core::Letrec*> moving_;
  SideTable<Variable, Usage> usages_;
};

}  // namespace

void prune(Expression*& expression, NodeMaker& nodes) {
  Pruner pruner{nodes};
  pruner.count(expression);
  pruner.move(expression, false);
}

}  // namespace mtvm::frontend

#include "frontend/compiler/nodes.h"

#include <algorithm>
#include <array>
#include <vector>

namespace mtvm::frontend {

using core::as;
using core::Expression;
using core::Form;

namespace {

bool is_removable_within(Expression* expression, int& budget) {
  if (--budget < 0) return false;
  switch (expression->form) {
    case Form::lambda: return true;
    case Form::local_assignment:
    case Form::global_assignment:
    case Form::global_reference:
    case Form::call: return false;
    case Form::primitive_call: {
      const vm::Primitive& primitive = *as<core::PrimitiveCall>(expression)->primitive;
      constexpr std::array<std::string_view, 5> constructors{"cons", "list", "vector", "values",
                                                             "%field"};
      if (primitive.effect != vm::Effect::predicate &&
          std::ranges::find(constructors, primitive.name) == constructors.end()) {
        return false;
      }
      break;
    }
    default: break;
  }
  bool removable = true;
  for_each_child(expression, [&](Expression* child) {
    removable = removable && is_removable_within(child, budget);
  });
  return removable;
}

void add_size(Expression* expression, std::size_t most, std::size_t& size) {
  if (auto* assumption = as<core::Assumption>(expression)) {
    return add_size(assumption->fast, most, size);
  }
  ++size;
  for_each_child(expression, [&](Expression* child) {
    if (size <= most) add_size(child, most, size);
  });
}

}  // namespace

bool is_result_of(Expression* parent, Expression* const& child) {
  switch (parent->form) {
    case Form::conditional: return &child != &as<core::Conditional>(parent)->test;
    case Form::sequence: return &child == &as<core::Sequence>(parent)->expressions.back();
    case Form::let: return &child == &as<core::Let>(parent)->body;
    case Form::letrec: return &child == &as<core::Letrec>(parent)->body;
    case Form::assumption: return true;
    default: return false;
  }
}

Expression*& innermost_body(Expression*& expression) {
  if (auto* let = as<core::Let>(expression)) return innermost_body(let->body);
  if (auto* letrec = as<core::Letrec>(expression)) return innermost_body(letrec->body);
  if (auto* sequence = as<core::Sequence>(expression)) {
    return innermost_body(sequence->expressions.back());
  }
  return expression;
}

core::Variable* referenced_variable(Expression* expression) {
  auto* reference = as<core::LocalReference>(expression);
  return reference != nullptr ? reference->variable : nullptr;
}

StaticProcedure* referenced_procedure(Expression* expression) {
  auto* reference = as<core::ProcedureReference>(expression);
  return reference != nullptr ? reference->procedure : nullptr;
}

std::optional<vm::Value> immediate_value(Expression* expression) {
  auto* constant = as<core::Constant>(expression);
  if (constant == nullptr || constant->cell || constant->value.is_pointer()) return std::nullopt;
  return constant->value;
}

std::optional<bool> known_truth(Expression* expression) {
  if (auto* constant = as<core::Constant>(expression)) {
    return constant->cell || constant->value.is_true();
  }
  if (expression->form == Form::procedure_reference) return true;
  return std::nullopt;
}

bool is_trivial(Expression* expression) {
  if (const core::Variable* variable = referenced_variable(expression)) return !variable->assigned;
  return expression->form == Form::constant || expression->form == Form::procedure_reference;
}

bool is_removable(Expression* expression) {
  int budget = 40;
  return is_removable_within(expression, budget);
}

std::size_t size_up_to(Expression* expression, std::size_t most) {
  std::size_t size = 0;
  add_size(expression, most, size);
  return size;
}

core::PrimitiveCall* as_call_of(Expression* expression, std::string_view primitive) {
  auto* call = as<core::PrimitiveCall>(expression);
  return call != nullptr && call->primitive->name == primitive ? call : nullptr;
}

bool is_long_primitive_call(Expression* expression) {
  const auto* call = as<core::PrimitiveCall>(expression);
  return call != nullptr && call->arguments.size() > vm::max_register_arguments;
}

core::Clause* matching_clause(const core::Lambda& lambda, std::size_t count) {
  for (core::Clause& clause : lambda.clauses) {
    const std::size_t parameters = clause.parameters.size();
    if (clause.has_rest ? count + 1 >= parameters : count == parameters) return &clause;
  }
  return nullptr;
}

core::Clause* direct_clause(const core::Lambda& lambda, std::size_t count) {
  core::Clause* clause = matching_clause(lambda, count);
  return clause != nullptr && clause->parameters.size() <= vm::max_register_arguments ? clause
                                                                                      : nullptr;
}

Expression* NodeMaker::sequence(std::span<Expression* const> expressions) {
  if (expressions.empty()) return constant(vm::Value::unspecified());
  std::vector<Expression*> kept;
  for (Expression* expression : expressions.first(expressions.size() - 1)) {
    if (!is_removable(expression)) kept.push_back(expression);
  }
  if (kept.empty()) return expressions.back();
  kept.push_back(expressions.back());
  return make<core::Sequence>(arena_.copy(kept));
}

Expression* NodeMaker::sequence(Expression* first, Expression* second) {
  return sequence(std::array{first, second});
}

Expression* NodeMaker::let(std::span<const core::Binding> bindings, Expression* body) {
  return bindings.empty() ? body : make<core::Let>(arena_.copy(bindings), body);
}

}  // namespace mtvm::frontend

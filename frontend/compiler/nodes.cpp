#include "frontend/compiler/nodes.h"

#include <array>
#include <vector>

namespace mtvm::frontend {

namespace {

bool is_removable_within(Expression* expression, int& budget) {
  if (--budget < 0) return false;
  switch (expression->form) {
    case Form::lambda: return true;
    case Form::local_assignment:
    case Form::global_assignment:
    case Form::global_reference:
    case Form::cell_read:
    case Form::cell_write:
    case Form::call:
    case Form::invocation: return false;
    case Form::primitive_call: {
      const vm::Effect effect = as<PrimitiveCall>(expression)->primitive->effect;
      if (effect != vm::Effect::none && effect != vm::Effect::removable) return false;
      break;
    }
    default: break;
  }
  return !any_child(expression,
                    [&](Expression* child) { return !is_removable_within(child, budget); });
}

void add_size(Expression* expression, std::size_t most, std::size_t& size) {
  if (auto* assumption = as<Assumption>(expression)) {
    return add_size(holds(*assumption) ? assumption->fast : assumption->general, most, size);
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

Variable* referenced_variable(Expression* expression) {
  auto* reference = as<core::LocalReference>(expression);
  return reference != nullptr ? reference->variable : nullptr;
}

StaticProcedure* referenced_procedure(Expression* expression) {
  auto* reference = as<ProcedureReference>(expression);
  return reference != nullptr ? reference->procedure : nullptr;
}

Variable* used_variable(Expression* expression) {
  auto* assignment = as<core::LocalAssignment>(expression);
  return assignment != nullptr ? assignment->variable : referenced_variable(expression);
}

std::optional<vm::Value> immediate_value(Expression* expression) {
  auto* constant = as<core::Constant>(expression);
  if (constant == nullptr || constant->value.is_pointer()) return std::nullopt;
  return constant->value;
}

std::optional<bool> known_truth(Expression* expression) {
  if (auto* constant = as<core::Constant>(expression)) return constant->value.is_true();
  if (as<Literal>(expression) != nullptr || referenced_procedure(expression) != nullptr)
    return true;
  return std::nullopt;
}

bool is_trivial(Expression* expression) {
  if (const Variable* variable = referenced_variable(expression)) return !variable->assigned;
  const Form form = expression->form;
  return form == Form::constant || form == Form::literal || form == Form::procedure_reference;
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

PrimitiveCall* as_call_of(Expression* expression, vm::Intrinsic intrinsic) {
  auto* call = as<PrimitiveCall>(expression);
  return call != nullptr && call->primitive->intrinsic == intrinsic ? call : nullptr;
}

bool is_long_primitive_call(Expression* expression) {
  const auto* call = as<PrimitiveCall>(expression);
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

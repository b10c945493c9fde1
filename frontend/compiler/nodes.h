#pragma once

// Making, walking and asking about expressions, for every pass.

#include <span>

#include "frontend/core/core.h"
#include "vm/primitives/primitive.h"

namespace mtvm::frontend {

using Expressions = std::span<core::Expression*>;

// Calls `visit` with the slot of each child, in the order of evaluation.
template <class Visit>
void for_each_child(core::Expression* expression, Visit&& visit) {
  using namespace core;  // NOLINT(google-build-using-namespace)
  const auto visit_all = [&](Expressions children) {
    for (Expression*& child : children) visit(child);
  };
  const auto visit_scope = [&](auto* scope) {
    for (Binding& binding : scope->bindings) visit(binding.value);
    visit(scope->body);
  };
  switch (expression->form) {
    case Form::constant:
    case Form::local_reference:
    case Form::global_reference:
    case Form::procedure_reference: break;
    case Form::local_assignment: visit(static_cast<LocalAssignment*>(expression)->value); break;
    case Form::global_assignment: visit(static_cast<GlobalAssignment*>(expression)->value); break;
    case Form::conditional:
      visit(static_cast<Conditional*>(expression)->test);
      visit(static_cast<Conditional*>(expression)->consequent);
      visit(static_cast<Conditional*>(expression)->alternative);
      break;
    case Form::sequence: visit_all(static_cast<Sequence*>(expression)->expressions); break;
    case Form::lambda:
      for (Clause& clause : static_cast<Lambda*>(expression)->clauses) visit(clause.body);
      break;
    case Form::call:
      visit_all(static_cast<Call*>(expression)->arguments);
      visit(static_cast<Call*>(expression)->procedure);
      break;
    case Form::let: visit_scope(static_cast<Let*>(expression)); break;
    case Form::letrec: visit_scope(static_cast<Letrec*>(expression)); break;
    case Form::primitive_call: visit_all(static_cast<PrimitiveCall*>(expression)->arguments); break;
    case Form::assumption:
      visit(static_cast<Assumption*>(expression)->fast);
      visit(static_cast<Assumption*>(expression)->general);
      break;
  }
}

// Whether the expression's value is that of the child in this slot.
bool is_result_of(core::Expression* parent, core::Expression* const& child);

// The slot of the last thing that a chain of scopes and sequences evaluates.
core::Expression*& innermost_body(core::Expression*& expression);

// Null for an expression of another form.
core::Variable* referenced_variable(core::Expression* expression);
StaticProcedure* referenced_procedure(core::Expression* expression);
// Its value, if it is an immediate constant.
std::optional<vm::Value> immediate_value(core::Expression* expression);
// Whether it is true, if that is known without evaluating it.
std::optional<bool> known_truth(core::Expression* expression);
// It has the same value wherever it is evaluated, for nothing, so it may be copied or moved.
bool is_trivial(core::Expression* expression);
// Evaluating it can neither fail nor be noticed. Gives up on large expressions.
bool is_removable(core::Expression* expression);
// How many nodes it has, or some number above `most`. Paths that are not expected to run are free.
std::size_t size_up_to(core::Expression* expression, std::size_t most);
// A call of the primitive of that name, or null.
core::PrimitiveCall* as_call_of(core::Expression* expression, std::string_view primitive);

// A call of a primitive whose operands do not all fit in registers. It makes an object field by
// field, so no operand may be moved in that calls anything.
bool is_long_primitive_call(core::Expression* expression);

// The first clause that takes that many arguments, or null.
core::Clause* matching_clause(const core::Lambda& lambda, std::size_t count);
// The same, if a call can go straight to its body.
core::Clause* direct_clause(const core::Lambda& lambda, std::size_t count);

class NodeMaker {
 public:
  NodeMaker(core::Arena& arena, core::SystemDefinitions& system) : arena_(arena), system_(system) {}

  core::Arena& arena() { return arena_; }
  template <class Kind, class... Fields>
  Kind* make(Fields&&... fields) {
    return arena_.make<Kind>(vm::SourcePosition::unknown, std::forward<Fields>(fields)...);
  }
  template <class Kind, class... Fields>
  Kind* make_at(vm::OriginId origin, Fields&&... fields) {
    Kind* node = make<Kind>(std::forward<Fields>(fields)...);
    node->origin = origin;
    return node;
  }
  Expressions list(std::initializer_list<core::Expression*> items) { return arena_.copy(items); }

  core::Variable* temporary() { return arena_.make<core::Variable>(vm::Value::boolean(false)); }
  core::Expression* constant(vm::Value value) { return make<core::Constant>(value); }
  core::Expression* reference(core::Variable* variable) {
    return make<core::LocalReference>(variable);
  }
  core::Expression* number(std::size_t value) {
    return constant(vm::Value::fixnum(static_cast<std::int64_t>(value)));
  }
  // For the calls that the compiler itself writes.
  const vm::Primitive* primitive(std::string_view name) { return system_.global(name).primitive; }
  core::Expression* call(std::string_view name, Expressions arguments) {
    return make<core::PrimitiveCall>(primitive(name), arguments);
  }
  core::Expression* call(std::string_view name,
                         std::initializer_list<core::Expression*> arguments) {
    return call(name, list(arguments));
  }
  // These three leave out the node when it would add nothing.
  core::Expression* sequence(std::span<core::Expression* const> expressions);
  core::Expression* sequence(core::Expression* first, core::Expression* second);
  core::Expression* let(std::span<const core::Binding> bindings, core::Expression* body);
  core::Expression* letrec(std::span<const core::Binding> bindings, core::Expression* body) {
    return make<core::Letrec>(arena_.copy(bindings), body);
  }
  core::Lambda* thunk(core::Expression* body, vm::Value name = vm::Value::boolean(false)) {
    return make<core::Lambda>(name, arena_.list<core::Clause>({{{}, false, body}}));
  }

 private:
  core::Arena& arena_;
  core::SystemDefinitions& system_;
};

}  // namespace mtvm::frontend

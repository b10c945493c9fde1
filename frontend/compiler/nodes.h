#pragma once

// The forms that the compiler adds to the core language, and making, walking and asking about
// expressions, for every pass.

#include <optional>
#include <span>

#include "frontend/compiler/module.h"
#include "frontend/core/core.h"
#include "vm/primitives/primitive.h"

namespace mtvm::frontend {

// Every pass speaks of these on most lines.
using core::as;
using core::Expression;
using core::Form;
using core::Variable;
using Expressions = std::span<Expression*>;

// Where in the source a node came from, followed through inlining. It becomes a vm::Origin, which
// explains the fields, if the node gets an instruction.
struct Provenance {
  vm::SourcePosition position = vm::SourcePosition::unknown;
  const Provenance* caller = nullptr;
  vm::Value procedure = vm::Value::boolean(false);
  const vm::Primitive* primitive = nullptr;
  vm::Value variable = vm::Value::boolean(false);
};

// An expression of any of the compiler's forms. In a simplified tree, a CellRead, a CellWrite and
// an Invocation have taken the place of each GlobalReference, GlobalAssignment and Call.
struct Simplified : Expression {
  const Provenance* provenance = nullptr;
};

template <Form form_of_node>
struct SimplifiedNode : Simplified {
  static constexpr Form node_form = form_of_node;
  // NOLINTNEXTLINE(google-explicit-constructor): as for core::Node.
  SimplifiedNode(vm::SourcePosition source) : Simplified{{node_form, source}} {}
};

// A heap object that is in a cell of a module's object.
struct Literal : SimplifiedNode<Form::literal> {
  const Module* module;
  vm::CellId cell;
};

// It fails if the global is unbound.
struct CellRead : SimplifiedNode<Form::cell_read> {
  core::Global* global;
};

struct CellWrite : SimplifiedNode<Form::cell_write> {
  core::Global* global;
  Expression* value;
  bool is_definition;
};

struct Invocation : SimplifiedNode<Form::invocation> {
  Expression* procedure;
  Expressions arguments;
};

struct PrimitiveCall : SimplifiedNode<Form::primitive_call> {
  const vm::Primitive* primitive;
  Expressions arguments;
};

// A procedure that has no free variables, and so needs no variable to hold it.
struct ProcedureReference : SimplifiedNode<Form::procedure_reference> {
  StaticProcedure* procedure;
};

// It is `fast` until the global is next defined or assigned, and `general` from then on.
struct Assumption : SimplifiedNode<Form::assumption> {
  core::Global* global;
  std::uint32_t version;  // Of the global's facts.
  Expression* fast;
  Expression* general;
};

// Once this is false, `fast` may point into a module that has been freed.
bool holds(const Assumption& assumption);

// Calls `visit` with the slot of each child, in the order of evaluation. The fast version of an
// Assumption that no longer holds is not a child.
template <class Visit>
void for_each_child(Expression* expression, Visit&& visit) {
  using namespace core;  // NOLINT(google-build-using-namespace)
  const auto visit_all = [&](Expressions children) {
    for (Expression*& child : children) visit(child);
  };
  const auto visit_call = [&](auto* call) {
    visit_all(call->arguments);
    visit(call->procedure);
  };
  const auto visit_scope = [&](auto* scope) {
    for (Binding& binding : scope->bindings) visit(binding.value);
    visit(scope->body);
  };
  switch (expression->form) {
    case Form::constant:
    case Form::local_reference:
    case Form::global_reference:
    case Form::literal:
    case Form::cell_read:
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
    case Form::cell_write: visit(static_cast<CellWrite*>(expression)->value); break;
    case Form::call: visit_call(static_cast<Call*>(expression)); break;
    case Form::invocation: visit_call(static_cast<Invocation*>(expression)); break;
    case Form::let: visit_scope(static_cast<Let*>(expression)); break;
    case Form::letrec: visit_scope(static_cast<Letrec*>(expression)); break;
    case Form::primitive_call: visit_all(static_cast<PrimitiveCall*>(expression)->arguments); break;
    case Form::assumption:
      if (holds(*static_cast<Assumption*>(expression)))
        visit(static_cast<Assumption*>(expression)->fast);
      visit(static_cast<Assumption*>(expression)->general);
      break;
  }
}

// Whether `test` accepts the slot of some child. It is not asked again once it has.
template <class Test>
bool any_child(Expression* expression, Test&& test) {
  bool found = false;
  for_each_child(expression, [&](Expression*& child) { found = found || test(child); });
  return found;
}

// Whether the expression's value is that of the child in this slot.
bool is_result_of(Expression* parent, Expression* const& child);

// The slot of the last thing that a chain of scopes and sequences evaluates.
Expression*& innermost_body(Expression*& expression);

// Null for an expression of another form.
Variable* referenced_variable(Expression* expression);
StaticProcedure* referenced_procedure(Expression* expression);
// The variable that it reads or assigns, or null.
Variable* used_variable(Expression* expression);
// Its value, if it is an immediate constant.
std::optional<vm::Value> immediate_value(Expression* expression);
// Whether it is true, if that is known without evaluating it.
std::optional<bool> known_truth(Expression* expression);
// It costs nothing and has the same value wherever it is evaluated, so it may be copied or moved.
bool is_trivial(Expression* expression);
// Evaluating it can neither fail nor be noticed. Gives up on large expressions.
bool is_removable(Expression* expression);
// How many nodes it has, or some number above `most`. An Assumption counts as its fast version.
std::size_t size_up_to(Expression* expression, std::size_t most);
// A call of that primitive, or null.
PrimitiveCall* as_call_of(Expression* expression, vm::Intrinsic intrinsic);

// A call of a primitive whose operands do not all fit in registers. It makes an object field by
// field, so no operand may be moved in that calls anything.
bool is_long_primitive_call(Expression* expression);

// The first clause that takes that many arguments, or null.
core::Clause* matching_clause(const core::Lambda& lambda, std::size_t count);
// The same, if a call can go straight to its body.
core::Clause* direct_clause(const core::Lambda& lambda, std::size_t count);

class NodeMaker {
 public:
  explicit NodeMaker(core::Arena& arena) : arena_(arena) {}

  core::Arena& arena() { return arena_; }
  template <class Kind, class... Fields>
  Kind* make(Fields&&... fields) {
    return arena_.make<Kind>(vm::SourcePosition::unknown, std::forward<Fields>(fields)...);
  }
  template <class Kind, class... Fields>
  Kind* make_at(const Provenance* provenance, Fields&&... fields) {
    Kind* node = make<Kind>(std::forward<Fields>(fields)...);
    node->provenance = provenance;
    return node;
  }
  Expressions list(std::initializer_list<Expression*> items) { return arena_.copy(items); }

  Variable* temporary() { return arena_.make<Variable>(vm::Value::boolean(false)); }
  Expression* constant(vm::Value value) { return make<core::Constant>(value); }
  Expression* reference(Variable* variable) { return make<core::LocalReference>(variable); }
  Expression* number(std::size_t value) {
    return constant(vm::Value::fixnum(static_cast<std::int64_t>(value)));
  }
  // For the calls that the compiler itself writes.
  Expression* call(vm::Intrinsic intrinsic, Expressions arguments) {
    return make<PrimitiveCall>(&vm::find_primitive(intrinsic), arguments);
  }
  Expression* call(vm::Intrinsic intrinsic, std::initializer_list<Expression*> arguments) {
    return call(intrinsic, list(arguments));
  }
  // These three leave out the node when it would add nothing.
  Expression* sequence(std::span<Expression* const> expressions);
  Expression* sequence(Expression* first, Expression* second);
  Expression* let(std::span<const core::Binding> bindings, Expression* body);
  Expression* letrec(std::span<const core::Binding> bindings, Expression* body) {
    return make<core::Letrec>(arena_.copy(bindings), body);
  }
  core::Lambda* thunk(Expression* body, vm::Value name = vm::Value::boolean(false)) {
    return make<core::Lambda>(name, arena_.list<core::Clause>({{{}, false, body}}));
  }

 private:
  core::Arena& arena_;
};

}  // namespace mtvm::frontend

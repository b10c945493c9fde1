#pragma once

// The core language: what a source language makes and the compiler takes. Every variable is its own
// object, so names carry no meaning here. batch.h says how expressions are handed over.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "frontend/core/arena.h"
#include "vm/source_position.h"
#include "vm/value.h"

namespace mtvm::vm {
enum class Cell : std::uint32_t;
struct Primitive;
}  // namespace mtvm::vm

namespace mtvm::core {

struct Variable {
  vm::Value name;               // A symbol, for messages.
  bool assigned = false;        // Whoever makes a LocalAssignment sets this.
  bool may_be_unbound = false;  // It starts as Value::unbound, so reading it is checked.
};

struct GlobalFacts;

// A top-level variable. It outlives compilations, and every import of it is the same object.
struct Global {
  enum class Owner : std::uint8_t {
    system,   // Of a language's own library, or a primitive. Users never change it.
    library,  // Of a user's library, all of whose definitions and assignments are in one Unit.
    program,  // Of a program, the REPL or another environment that later code may change.
  };

  vm::Value name;  // A symbol.
  Owner owner = Owner::program;
  const vm::Primitive* primitive = nullptr;
  // Users may redefine what they import, and their earlier code sees that. So they refer to an
  // imported variable through a Global of their own, which stands for `imported` until they define
  // or assign it.
  Global* imported = nullptr;
  // Code in a later Unit may assign it, so it is no constant even if its own Unit never does.
  bool may_be_assigned_later = false;
  bool never_returns = false;  // Of a system procedure.
  // Set if a heap object stands for its environment, so that it is to die with that object
  // (vm/code/variables.h). Otherwise its value lives for as long as this does.
  std::optional<vm::Cell> keeper{};

  // A language only reads these two, which the compiler sets. The first says that compiled code
  // defines or assigns it. The second is all else that the compiler knows of it.
  bool is_written = false;
  std::shared_ptr<GlobalFacts> facts{};
};

enum class Form : std::uint8_t {
  // What a language makes. Each has a Node below.
  constant,
  local_reference,
  local_assignment,
  global_reference,
  global_assignment,
  conditional,
  sequence,
  lambda,
  call,
  let,
  letrec,

  // Only the compiler's passes make the rest, whose nodes are in frontend/compiler/nodes.h.
  literal,
  cell_read,
  cell_write,
  invocation,
  primitive_call,
  procedure_reference,
  assumption,
};

struct Expression {
  Form form;
  vm::SourcePosition position;
};

template <Form form_of_node>
struct Node : Expression {
  static constexpr Form node_form = form_of_node;
  // NOLINTNEXTLINE(google-explicit-constructor): lets a node be written {position, fields...}.
  Node(vm::SourcePosition source) : Expression{form_of_node, source} {}
};

// A heap object in `value` is good until the next collection, which must wait for the compiler.
struct Constant : Node<Form::constant> {
  vm::Value value;
};

struct LocalReference : Node<Form::local_reference> {
  Variable* variable;
};

struct LocalAssignment : Node<Form::local_assignment> {
  Variable* variable;
  Expression* value;
};

struct GlobalReference : Node<Form::global_reference> {
  Global* global;
};

// A definition may only be one of a Unit's forms.
struct GlobalAssignment : Node<Form::global_assignment> {
  Global* global;
  Expression* value;
  bool is_definition;
};

struct Conditional : Node<Form::conditional> {
  Expression* test;
  Expression* consequent;
  Expression* alternative;
};

struct Sequence : Node<Form::sequence> {
  std::span<Expression*> expressions;  // At least one.
};

struct Clause {
  std::span<Variable*> parameters;
  bool has_rest;  // The last parameter takes a list of the remaining arguments.
  Expression* body;
};

// A call runs the first clause that takes its number of arguments.
struct Lambda : Node<Form::lambda> {
  vm::Value name;  // A symbol, or #f.
  std::span<Clause> clauses;
};

struct Call : Node<Form::call> {
  Expression* procedure;
  std::span<Expression*> arguments;
  // The procedure is a global that may be unbound, which is to fail before an argument can.
  bool checks_procedure_first = false;
};

struct Binding {
  Variable* variable;
  Expression* value;
};

// Binds in order, so each value may use the variables before it.
struct Let : Node<Form::let> {
  std::span<Binding> bindings;
  Expression* body;
};

// Every variable is in scope in every value, and the values are evaluated in order. To run an
// expression among them, bind a variable that nothing uses.
struct Letrec : Node<Form::letrec> {
  std::span<Binding> bindings;
  Expression* body;
};

// The node, if the expression is one of that kind.
template <class Kind>
Kind* as(Expression* expression) {
  return expression->form == Kind::node_form ? static_cast<Kind*>(expression) : nullptr;
}

}  // namespace mtvm::core

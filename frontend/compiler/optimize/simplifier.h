#pragma once

// Copies an expression, giving it fresh variables and provenances, and on the way: resolves
// globals, propagates and folds constants, inlines small procedures, and turns calls of primitives
// into PrimitiveCalls. It is run on source trees, and again on a simplified body to inline it.
//
// Afterwards no parameter is assigned, every lambda that a variable is known to hold is bound by a
// Letrec, and no call has more than vm::max_register_arguments arguments.
//
// simplifier.cpp has the forms, simplifier_calls.cpp calls of procedures and
// simplifier_primitives.cpp calls of primitives.

#include <unordered_map>
#include <vector>

#include "frontend/compiler/globals.h"
#include "frontend/core/restorer.h"

namespace mtvm::frontend {

// The passes that come before and after it for each form. Each has a file.

// Rewrites each Letrec in place, so that every Letrec left binds only lambdas that are never
// assigned and that all need one another. Other values are bound by Let, in order. Only those that
// are part of a cycle become assignments, and are marked `may_be_unbound`.
void resolve_letrec(Expression*& expression, NodeMaker& nodes);

// Drops unused bindings from a simplified expression, and moves what is used once to its use: a
// procedure to its call, and a value to the place that would have been evaluated next anyway. It
// copies nothing, so it moves code of any size.
void prune(Expression*& expression, NodeMaker& nodes);

// The static procedure of each primitive that a machine's code has referred to.
class PrimitiveProcedures {
 public:
  StaticProcedure* procedure_of(const vm::Primitive& primitive) {
    can_capture_continuations_ |= primitive.has(vm::Trait::captures);
    const StaticProcedure fresh{
        .primitive = &primitive, .stage = StaticProcedure::Stage::simplified, .is_system = true};
    return &procedures_.try_emplace(&primitive, fresh).first->second;
  }
  // Until some code refers to a primitive that can capture a continuation, no call returns twice.
  [[nodiscard]] bool can_capture_continuations() const { return can_capture_continuations_; }

 private:
  std::unordered_map<const vm::Primitive*, StaticProcedure> procedures_;
  bool can_capture_continuations_ = false;
};

class Simplifier {
 public:
  // Results are made in the builder's module.
  Simplifier(vm::Machine& machine, core::Batch& batch, ObjectBuilder& builder,
             PrimitiveProcedures& primitives, bool optimize);

  // Whether a form's heap constants get cells, as they must if a later compilation may copy them,
  // or stay Constants for `gather_constants`.
  enum class Constants : std::uint8_t { in_cells, loose };

  // Also prunes. Takes one of a classified Unit's forms.
  Expression* simplify_form(Expression* source, Constants constants);
  // A copy of a form that an earlier compilation simplified.
  Expression* copy_form(Expression* simplified);
  // The forms that follow are not run again by a continuation of those so far.
  void start_statement() { has_called_ = false; }
  Expression* value_of(core::Global* global);
  void simplify_procedure(StaticProcedure& procedure);
  // Simplifies the procedures that were put off. Returns the definitions of the system variables
  // that have come into use, which must run first.
  std::vector<Expression*> finish();

  // Whether anything simplified calls or refers to a primitive with that trait.
  [[nodiscard]] bool has_met(vm::Trait trait) const {
    return (traits_met_ & static_cast<std::uint8_t>(trait)) != 0;
  }

 private:
  // A variable of the input has a replacement; one of the output may have a lambda.
  struct Knowledge {
    Expression* replacement = nullptr;
    core::Lambda* lambda = nullptr;
    bool is_recursive = false;
    bool is_being_inlined = false;
  };
  // What is known of the code that is being simplified. A Restorer puts it back after a change.
  struct Context {
    SideTable<Variable, Knowledge>* knowledge = nullptr;  // Of the whole form's variables.
    Constants constants = Constants::in_cells;
    vm::Value procedure = vm::Value::boolean(false);
    bool is_outside_lambdas = true;
    bool is_copy = false;  // The input has been simplified before.
    const Provenance* inlined_at = nullptr;
    unsigned inlining_depth = 0;
  };
  // Bindings that are being made, outermost first.
  using Bindings = std::vector<core::Binding>;

  // simplifier.cpp
  Expression* simplify(Expression* expression);
  Expressions simplify_all(Expressions expressions);
  const Provenance* provenance_of(const Expression& source,
                                  const vm::Primitive* primitive = nullptr,
                                  vm::Value variable = vm::Value::boolean(false));
  const Provenance* moved(const Provenance* provenance, const vm::Primitive* primitive);
  Expression* constant(vm::Value value);
  Expression* local_reference(core::LocalReference& source);
  Expression* global_reference(core::Global* global, const Expression& source);
  Expression* read_cell(core::Global* global, const Expression& source);
  Expression* write_cell(core::Global* global, Expression* value, bool is_definition,
                         const Expression& source);
  Expression* procedure_reference(StaticProcedure* procedure);
  void load_system_variable(core::Global* global);
  Expression* conditional(core::Conditional& source);
  core::Lambda* lambda(core::Lambda& source, bool is_named_in_reports);
  Expression* letrec(core::Letrec& source);
  Variable* rename(Variable* source);
  void bind(Variable* source, Expression* value, Bindings& bindings);
  Expression* make_trivial(Expression* value, Bindings& bindings);
  Expression* enclose(const Bindings& bindings, Expression* body);
  Knowledge* knowledge_of(Expression* expression);
  [[nodiscard]] bool runs_once() const;

  // simplifier_calls.cpp
  Expression* call(Expression* procedure, Expressions operands, const Expression& source);
  Expression* apply(Expression* procedure, Expressions arguments, const Expression& source);
  Expression* try_inlining(Expression* procedure, Expressions arguments, const Expression& source);
  Expression* inline_clause(const core::Clause& clause, Expressions arguments,
                            const Provenance* site);
  core::Lambda* unrolled(core::Lambda& simplified, Expression* self);
  Expression* run_clause(const core::Clause& clause, Expressions arguments);
  Expression* plain_call(Expression* procedure, Expressions arguments,
                         const Provenance* provenance);
  Expression* negate_in_place(Assumption& negation, Expressions arguments,
                              const Expression& source);
  Expression* receive_values(Expressions arguments, const Expression& source);
  const core::Lambda* known_lambda(Expression* procedure);

  // simplifier_primitives.cpp
  Expression* primitive_call(const vm::Primitive* primitive, Expressions arguments,
                             const Provenance* provenance);
  Expression* primitive_call(vm::Intrinsic intrinsic, std::initializer_list<Expression*> arguments,
                             const Provenance* provenance);
  Expression* fold(const vm::Primitive& primitive, Expressions arguments);
  Expression* reduce(const vm::Primitive& primitive, Expressions arguments,
                     const Provenance* provenance);
  Expression* list_of(Expressions elements);

  vm::Machine& machine_;
  core::Batch& batch_;
  ObjectBuilder& builder_;
  PrimitiveProcedures& primitives_;
  NodeMaker& nodes_;
  NodeMaker scratch_;  // For nodes that are needed no longer than the batch.
  bool optimize_;

  Context context_;
  unsigned procedure_depth_ = 0;
  std::vector<StaticProcedure*> put_off_;
  std::vector<Expression*> initializers_;
  std::uint8_t traits_met_ = 0;
  // Neighbouring nodes nearly always have the same caller, so they share the last copy of it.
  struct {
    const Provenance* original = nullptr;
    const Provenance* inlined_at = nullptr;
    const Provenance* copy = nullptr;
  } last_caller_;
  bool has_called_ = false;  // The statement so far may call more than primitives.
};

}  // namespace mtvm::frontend

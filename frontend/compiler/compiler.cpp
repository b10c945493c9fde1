#include "frontend/compiler/compiler.h"

#include <algorithm>

#include "frontend/compiler/closures/limit_registers.h"
#include "frontend/compiler/closures/pack_variables.h"
#include "frontend/compiler/flow/jumps.h"
#include "frontend/compiler/flow/liveness.h"
#include "frontend/compiler/flow/moves.h"
#include "frontend/compiler/generate/generator.h"
#include "frontend/compiler/optimize/simplifier.h"
#include "frontend/compiler/statements.h"
#include "vm/evaluator/slow_paths.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {
namespace {

// Later units may use any of a library's procedures, and its source will be gone by then.
void simplify_exports(std::span<StaticProcedure* const> procedures, Simplifier& simplifier) {
  for (StaticProcedure* procedure : procedures) simplifier.simplify_procedure(*procedure);
}

// Unless it uses one of these, a program cannot return from a call twice.
bool can_capture(const vm::Primitive* primitive) {
  constexpr std::array<std::string_view, 5> harmless{"%fix-address!", "apply", "%apply-values",
                                                     "%accepts?", "%uncaught"};
  return primitive->effect == vm::Effect::machine &&
         std::ranges::find(harmless, primitive->name) == harmless.end();
}

}  // namespace

Compiler::Compiler(vm::Machine& machine, bool optimize)
    : machine_(machine), optimize_(optimize), loader_(machine.code()), globals_(machine, loader_) {}

bool Compiler::uses_primitive(std::string_view name) const {
  return std::ranges::any_of(primitives_used_,
                             [&](const vm::Primitive* used) { return used->name == name; });
}

vm::Value Compiler::compile(std::span<core::Unit> units, core::Arena& arena, Purpose purpose) {
  NodeMaker nodes{*kept_trees_.emplace_back(std::make_unique<core::Arena>()), *system_};
  Simplifier simplifier{machine_, *system_, globals_, nodes, arena, optimize_};
  Linker linker{machine_, loader_, {lasting_, *system_}};

  std::vector<core::Expression*> forms;
  for (core::Unit& unit : units) {
    const std::vector<StaticProcedure*> exported = globals_.classify(unit, nodes);
    for (core::Expression* form : unit.forms) forms.push_back(simplifier.simplify_form(form));
    simplify_exports(exported, simplifier);
  }
  if (!std::exchange(has_raise_, true)) {
    auto* raise =
        core::as<core::ProcedureReference>(simplifier.value_of(&system_->global("raise")));
    machine_.state<vm::SlowPaths>().set_raise(linker.closure_of(*raise->procedure));
  }
  const std::vector<core::Expression*> initializers = simplifier.finish();
  primitives_used_ = simplifier.primitives_used();
  // Only these reach a continuation, the last two through code that is compiled later.
  const bool has_continuations = uses_primitive("%call/cc") || uses_primitive("%compile-datum") ||
                                 uses_primitive("%compile-next");
  if (has_continuations && units.back().statement_sizes.size() > 1) {
    start_statements_once(forms, units.back().statement_sizes, nodes);
  }
  if (forms.empty()) forms.push_back(nodes.constant(vm::Value::unspecified()));
  if (purpose != Purpose::eval) {
    core::Variable* result = nodes.temporary();
    forms.back() =
        nodes.let(std::array{core::Binding{result, forms.back()}}, nodes.reference(result));
  }
  forms.insert(forms.begin(), initializers.begin(), initializers.end());
  const bool may_reenter = purpose != Purpose::program || !optimize_ ||
                           std::ranges::any_of(primitives_used_, can_capture);

  StaticProcedure main{.lambda = nodes.thunk(nodes.sequence(forms))};
  const vm::Label entry = linker.labels_of(main).entry;
  Generator generator{machine_, globals_, linker, {arena, *system_}};
  bool keeps_trees = simplifier.made_lasting_facts();
  while (StaticProcedure* procedure = linker.next_without_code()) {
    std::vector<Routine> routines;
    try {
      routines = generator.generate(*procedure, may_reenter || procedure->is_system);
    } catch (const Generator::OutOfRegisters&) {
      keeps_trees = keeps_trees || procedure != &main;
      pack_variables(*procedure->lambda, nodes);
      limit_registers(*procedure->lambda, machine_.stack().register_limit(), nodes);
      routines = generator.generate(*procedure, true);
    }
    for (Routine& routine : routines) {
      tidy_jumps(routine.operations);
      if (optimize_) remove_moves(routine.operations);
      record_liveness(routine.operations);
      loader_.add_procedure(routine.name, routine.operations);
    }
  }
  linker.finish();
  if (!keeps_trees) kept_trees_.pop_back();
  return make_plain_closure(machine_.heap(), loader_.address(entry));
}

}  // namespace mtvm::frontend

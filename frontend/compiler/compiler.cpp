#include "frontend/compiler/compiler.h"

#include <algorithm>
#include <numeric>

#include "frontend/compiler/closures/closures.h"
#include "frontend/compiler/flow/flow.h"
#include "frontend/compiler/generate/generator.h"
#include "frontend/compiler/top_level.h"
#include "memory/paged_memory.h"
#include "memory/store/indivisibly.h"
#include "vm/code/loader.h"
#include "vm/evaluator/evaluator.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {

class Compiler::Compilation {
 public:
  Compilation(Compiler& compiler, core::Batch& batch)
      : compiler_(compiler),
        machine_(compiler.machine_),
        batch_(batch),
        builder_(machine_, batch.changes),
        simplifier_(machine_, batch, builder_, compiler.primitives_, compiler.optimize_),
        generator_(machine_, builder_, NodeMaker{batch.arena}) {}

  void build(Purpose purpose) {
    for (core::Unit& unit : batch_.units) add_unit(unit, &unit == &batch_.units.back());
    if (!compiler_.has_raise_) {
      raise_ = builder_.closure_of(*referenced_procedure(simplifier_.value_of(batch_.raise)));
    }
    StaticProcedure main{.lambda = nodes_.thunk(join_forms(batch_.units.back(), purpose)),
                         .home = builder_.module().get()};
    const bool may_reenter = purpose != Purpose::program || !compiler_.optimize_ ||
                             compiler_.primitives_.can_capture_continuations();

    // The simplifier has copied all that is needed. In a large program this is a quarter of the
    // memory that compiling takes.
    batch_.arena.clear();

    object_.entry = builder_.labels_of(main).entry;
    LabelPlaces places;
    while (StaticProcedure* procedure = builder_.next_without_code()) {
      for (vm::Routine& routine : generate(*procedure, may_reenter || procedure->is_system)) {
        tidy_jumps(routine.operations, places);
        if (compiler_.optimize_) remove_moves(routine.operations, places);
        record_liveness(routine.operations, places);
        if (procedure->is_system) system_routines_.push_back(object_.routines.size());
        object_.routines.push_back(std::move(routine));
      }
    }
  }

  vm::Value link() {
    vm::Loader::Linked linked = machine_.state<vm::Loader>().link(object_);
    batch_.changes.commit();
    memory::indivisibly([&] { record(std::move(linked.placement)); });
    return linked.thunk;
  }

 private:
  void add_unit(core::Unit& unit, bool is_last) {
    using Constants = Simplifier::Constants;
    object_.is_lasting |= is_last && unit.closed;
    const std::vector<StaticProcedure*> exported = classify_globals(unit, builder_, batch_);
    const Constants constants = unit.closed ? Constants::in_cells : Constants::loose;
    Expressions rest = unit.forms;
    const auto add_forms = [&](std::size_t count) {
      for (Expression* form : rest.first(count)) {
        forms_.push_back(simplifier_.simplify_form(form, constants));
      }
      rest = rest.subspan(count);
    };
    // `start_statements_once` guards only the last unit's statements, so only they are told apart.
    const std::span<const std::size_t> statements =
        is_last ? unit.statement_sizes : std::span<const std::size_t>{};
    add_forms(rest.size() - std::reduce(statements.begin(), statements.end()));
    for (const std::size_t size : statements) {
      if (statements.size() > 1) simplifier_.start_statement();
      add_forms(size);
    }
    // Later units may use any of a library's procedures, and its source will be gone by then.
    for (StaticProcedure* procedure : exported) simplifier_.simplify_procedure(*procedure);
  }

  // The definitions of system variables that must run before the units.
  const std::vector<Expression*>& system_initializers() {
    std::vector<Expression*> pending;
    // If the last compilation's thunk was interrupted, some of its initializers never ran.
    for (Expression* initializer : compiler_.initializers_) {
      const vm::Cell cell = *facts_of(as<CellWrite>(initializer)->global).cell;
      if (machine_.symbols().load(cell) != vm::Value::unbound()) continue;
      pending.push_back(simplifier_.copy_form(initializer));
    }
    std::ranges::copy(simplifier_.finish(), std::back_inserter(pending));
    object_.is_lasting |= !pending.empty();
    return batch_.changes.change(compiler_.initializers_) = std::move(pending);
  }

  Expression* join_forms(const core::Unit& last, Purpose purpose) {
    const std::vector<Expression*>& initializers = system_initializers();
    if (simplifier_.has_met(vm::Trait::captures) && last.statement_sizes.size() > 1) {
      start_statements_once(forms_, last.statement_sizes, nodes_);
    }
    if (forms_.empty()) forms_.push_back(nodes_.constant(vm::Value::unspecified()));
    if (purpose != Purpose::eval) {
      Variable* result = nodes_.temporary();
      forms_.back() =
          nodes_.let(std::array{core::Binding{result, forms_.back()}}, nodes_.reference(result));
    }
    forms_.insert(forms_.begin(), initializers.begin(), initializers.end());
    Expression* all = nodes_.sequence(forms_);
    if (!last.closed) {
      constants_ = gather_constants(all, compiler_.constants_handover_, machine_.heap(), nodes_);
    }
    return all;
  }

  std::vector<vm::Routine> generate(StaticProcedure& procedure, bool may_reenter) {
    try {
      return generator_.generate(procedure, may_reenter);
    } catch (const LambdaIsTooLarge&) {
      // These two rewrite the tree in place but keep its meaning, so the transaction need not undo
      // them.
      NodeMaker nodes{procedure.home->trees};
      procedure.is_packed = true;
      pack_variables(*procedure.lambda, nodes);
      limit_registers(*procedure.lambda, machine_.stack().register_limit(), nodes);
      return generator_.generate(procedure, true);
    }
  }

  void record(vm::Placement placement) {
    for (const std::size_t index : system_routines_) {
      const CodeRange range{placement.routines[index].start, placement.routines[index].end};
      std::vector<CodeRange>& ranges = compiler_.system_code_;
      ranges.insert(std::ranges::upper_bound(ranges, range.start, {}, &CodeRange::start), range);
    }
    if (raise_) machine_.state<vm::Evaluator>().set_raise(placement.cell(*raise_));
    compiler_.has_raise_ = true;
    builder_.record(std::move(placement));
    if (object_.is_lasting) compiler_.lasting_modules_.push_back(builder_.module());
    if (const std::optional<vm::Cell> cell = facts_of(&compiler_.constants_handover_).cell) {
      machine_.symbols().store(*cell, constants_);
    }
    if (simplifier_.has_met(vm::Trait::reads_counters)) machine_.memory().set_observed(true);
  }

  Compiler& compiler_;
  vm::Machine& machine_;
  core::Batch& batch_;
  ObjectBuilder builder_;
  vm::CodeObject& object_ = builder_.object();
  NodeMaker& nodes_ = builder_.nodes();
  Simplifier simplifier_;
  Generator generator_;
  std::vector<Expression*> forms_;
  std::vector<std::size_t> system_routines_;
  std::optional<vm::CellId> raise_;
  vm::Value constants_ = vm::Value::null();
};

Compiler::Compiler(vm::Machine& machine, bool optimize) : machine_(machine), optimize_(optimize) {}

vm::Value Compiler::compile(core::Batch& batch, Purpose purpose) {
  // Even with a full heap, one must be able to compile the code that recovers or lets data go.
  const vm::HeapLimitWaiver waiver(machine_.heap().limit());
  Compilation compilation{*this, batch};
  compilation.build(purpose);
  return compilation.link();
}

}  // namespace mtvm::frontend

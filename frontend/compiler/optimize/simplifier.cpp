#include "frontend/compiler/optimize/simplifier.h"

#include "memory/check.h"

namespace mtvm::frontend {

using vm::Value;

namespace {

// A longer chain of procedures, each first mentioned by the one before, is broken up.
constexpr unsigned max_procedure_depth = 100;

// Whether its body only enters its first procedure. Such a loop is a part of the procedure around
// it, as far as a reader of a backtrace is concerned.
bool is_written_as_loop(const core::Letrec& letrec) {
  Expression* entered = letrec.body;
  if (const auto* call = as<core::Call>(letrec.body)) entered = call->procedure;
  if (const auto* call = as<Invocation>(letrec.body)) entered = call->procedure;
  return referenced_variable(entered) == letrec.bindings[0].variable;
}

}  // namespace

Simplifier::Simplifier(vm::Machine& machine, core::Batch& batch, ObjectBuilder& builder,
                       PrimitiveProcedures& primitives, bool optimize)
    : machine_(machine),
      batch_(batch),
      builder_(builder),
      primitives_(primitives),
      nodes_(builder.nodes()),
      scratch_(batch.arena),
      optimize_(optimize) {}

Expression* Simplifier::simplify_form(Expression* source, Constants constants) {
  SideTable<Variable, Knowledge> knowledge;
  const core::Restorer scope{context_};
  context_ = {&knowledge, constants};
  resolve_letrec(source, scratch_);
  Expression* result = simplify(source);
  if (optimize_) prune(result, nodes_);
  return result;
}

Expression* Simplifier::copy_form(Expression* simplified) {
  SideTable<Variable, Knowledge> knowledge;
  const core::Restorer scope{context_};
  context_ = {.knowledge = &knowledge, .is_copy = true};
  return simplify(simplified);
}

void Simplifier::simplify_procedure(StaticProcedure& procedure) {
  if (procedure.stage != StaticProcedure::Stage::source) return;
  procedure.stage = StaticProcedure::Stage::simplifying;
  ++procedure_depth_;
  procedure.lambda = as<core::Lambda>(simplify_form(procedure.lambda, Constants::in_cells));
  if (procedure.is_recursive && optimize_) {
    SideTable<Variable, Knowledge> knowledge;
    const core::Restorer scope{context_};
    context_.knowledge = &knowledge;
    Expression* whole = unrolled(*procedure.lambda, nodes_.make<ProcedureReference>(&procedure));
    if (whole != procedure.lambda) prune(whole, nodes_);
    procedure.lambda = as<core::Lambda>(whole);
  }
  --procedure_depth_;
  procedure.stage = StaticProcedure::Stage::simplified;
}

std::vector<Expression*> Simplifier::finish() {
  while (!put_off_.empty()) {
    StaticProcedure* procedure = put_off_.back();
    put_off_.pop_back();
    simplify_procedure(*procedure);
  }
  return std::move(initializers_);
}

Expression* Simplifier::simplify(Expression* expression) {
  switch (expression->form) {
    case Form::constant: return constant(as<core::Constant>(expression)->value);
    case Form::literal: return builder_.own(*as<Literal>(expression));
    case Form::local_reference: return local_reference(*as<core::LocalReference>(expression));
    case Form::local_assignment: {
      auto* source = as<core::LocalAssignment>(expression);
      const auto* known = context_.knowledge->find(source->variable);
      Variable* variable =
          known != nullptr ? referenced_variable(known->replacement) : source->variable;
      return nodes_.make<core::LocalAssignment>(variable, simplify(source->value));
    }
    case Form::global_reference:
      return global_reference(as<core::GlobalReference>(expression)->global, *expression);
    case Form::global_assignment: {
      auto* source = as<core::GlobalAssignment>(expression);
      return write_cell(source->global, source->value, source->is_definition, *source);
    }
    case Form::cell_read: return read_cell(as<CellRead>(expression)->global, *expression);
    case Form::cell_write: {
      auto* source = as<CellWrite>(expression);
      return write_cell(source->global, source->value, source->is_definition, *source);
    }
    case Form::procedure_reference:
      return procedure_reference(as<ProcedureReference>(expression)->procedure);
    case Form::conditional: return conditional(*as<core::Conditional>(expression));
    case Form::sequence:
      return nodes_.sequence(simplify_all(as<core::Sequence>(expression)->expressions));
    case Form::lambda: {
      // A closure may run long after the call that made it.
      const core::Restorer scope{context_};
      context_.inlined_at = nullptr;
      return lambda(*as<core::Lambda>(expression), true);
    }
    case Form::call: {
      auto* source = as<core::Call>(expression);
      Expression* result = call(source->procedure, source->arguments, *source);
      return source->checks_procedure_first ? nodes_.sequence(simplify(source->procedure), result)
                                            : result;
    }
    case Form::invocation: {
      auto* source = as<Invocation>(expression);
      return call(source->procedure, source->arguments, *source);
    }
    case Form::let: {
      auto* source = as<core::Let>(expression);
      Bindings bindings;
      for (const auto& [variable, value] : source->bindings)
        bind(variable, simplify(value), bindings);
      return enclose(bindings, simplify(source->body));
    }
    case Form::letrec: return letrec(*as<core::Letrec>(expression));
    case Form::primitive_call: {
      auto* source = as<PrimitiveCall>(expression);
      return primitive_call(source->primitive, simplify_all(source->arguments),
                            provenance_of(*source));
    }
    case Form::assumption: {
      auto* source = as<Assumption>(expression);
      if (!holds(*source)) return simplify(source->general);
      return nodes_.make<Assumption>(source->global, source->version, simplify(source->fast),
                                     simplify(source->general));
    }
  }
  __builtin_unreachable();
}

Expressions Simplifier::simplify_all(Expressions expressions) {
  const Expressions results = nodes_.arena().copy(expressions);
  for (Expression*& expression : results) expression = simplify(expression);
  return results;
}

const Provenance* Simplifier::provenance_of(const Expression& source,
                                            const vm::Primitive* primitive, Value variable) {
  if (source.form > Form::letrec) {
    return moved(static_cast<const Simplified&>(source).provenance, primitive);
  }
  return nodes_.arena().make<Provenance>(source.position, nullptr, context_.procedure, primitive,
                                         builder_.mention(variable));
}

// The same place, as reached through the call that is being inlined.
const Provenance* Simplifier::moved(const Provenance* provenance, const vm::Primitive* primitive) {
  if (provenance == nullptr) return context_.inlined_at;
  if (last_caller_.original != provenance->caller ||
      last_caller_.inlined_at != context_.inlined_at) {
    last_caller_ = {provenance->caller, context_.inlined_at, moved(provenance->caller, nullptr)};
  }
  return nodes_.arena().make<Provenance>(provenance->position, last_caller_.copy,
                                         builder_.mention(provenance->procedure),
                                         primitive != nullptr ? primitive : provenance->primitive,
                                         builder_.mention(provenance->variable));
}

Simplifier::Knowledge* Simplifier::knowledge_of(Expression* expression) {
  const Variable* variable = referenced_variable(expression);
  return variable != nullptr ? context_.knowledge->find(variable) : nullptr;
}

// Whether the code that is being simplified runs at most once. Outside lambdas, only the
// continuation of an earlier call can repeat it. Whatever such a call runs has been simplified by
// now, or else put off.
bool Simplifier::runs_once() const {
  const bool may_be_reentered =
      has_called_ && (primitives_.can_capture_continuations() || !put_off_.empty());
  return context_.is_outside_lambdas && !may_be_reentered;
}

Expression* Simplifier::constant(Value value) {
  const bool stays_loose = value.is_pointer() && context_.constants == Constants::loose;
  return stays_loose ? nodes_.constant(value) : builder_.constant(value);
}

Expression* Simplifier::local_reference(core::LocalReference& source) {
  const Knowledge* known = knowledge_of(&source);
  Expression* value =
      known != nullptr && known->replacement != nullptr ? known->replacement : &source;
  if (Knowledge* of_value = knowledge_of(value); of_value != nullptr && !of_value->lambda) {
    of_value->is_recursive = true;  // Only a Letrec's variable is in use before it has its lambda.
  }
  if (!source.variable->may_be_unbound) return value;

  const Provenance* provenance = provenance_of(source);
  Bindings bindings;
  value = make_trivial(value, bindings);
  return enclose(bindings,
                 nodes_.make<core::Conditional>(
                     primitive_call(vm::Intrinsic::identical,
                                    {value, nodes_.constant(Value::unbound())}, provenance),
                     primitive_call(vm::Intrinsic::fail_unbound, {constant(source.variable->name)},
                                    provenance),
                     value));
}

Expression* Simplifier::value_of(core::Global* global) {
  return global_reference(global, *scratch_.constant(Value::unspecified()));
}

Expression* Simplifier::read_cell(core::Global* global, const Expression& source) {
  return nodes_.make_at<CellRead>(provenance_of(source, nullptr, global->name), global);
}

Expression* Simplifier::global_reference(core::Global* global, const Expression& source) {
  if (global->primitive != nullptr) {
    return procedure_reference(primitives_.procedure_of(*global->primitive));
  }
  if (global->owner == core::Global::Owner::system) load_system_variable(global);

  const core::GlobalFacts& facts = facts_of(global);
  Expression* known = facts.alias != nullptr   ? global_reference(facts.alias, source)
                      : facts.value != nullptr ? simplify(facts.value)
                                               : nullptr;
  if (known == nullptr) return read_cell(global, source);
  if (facts.may_be_read_early) known = nodes_.sequence(read_cell(global, source), known);
  if (!facts.is_assumed) return known;
  return nodes_.make<Assumption>(global, facts.version, known, read_cell(global, source));
}

// Takes a system variable's definition from the batch, when code first turns out to need it.
void Simplifier::load_system_variable(core::Global* global) {
  if (global->is_written) return;
  const auto definition = batch_.system_definitions.find(global);
  MTVM_VERIFY(definition != batch_.system_definitions.end(),
              "a batch has the definition of each system variable that it reaches");
  core::GlobalFacts& facts = changing_facts(global, batch_.changes);
  global->is_written = builder_.object().is_lasting = true;
  if (auto* lambda = as<core::Lambda>(definition->second)) {
    facts.value = builder_.add_procedure(
        {.lambda = lambda, .is_system = true, .never_returns = global->never_returns});
    return;
  }
  Expression* value = simplify_form(definition->second, Constants::in_cells);
  if (referenced_procedure(value) != nullptr ||
      (is_trivial(value) && !global->may_be_assigned_later)) {
    facts.value = value;
    return;
  }
  // Constants first: a procedure that a later initializer calls may not be simplified yet.
  initializers_.insert(is_trivial(value) ? initializers_.begin() : initializers_.end(),
                       nodes_.make<CellWrite>(global, value, true));
}

Expression* Simplifier::write_cell(core::Global* global, Expression* value, bool is_definition,
                                   const Expression& source) {
  if (global->owner == core::Global::Owner::system) load_system_variable(global);
  value = simplify(value);
  const core::GlobalFacts& facts = facts_of(global);
  if (optimize_ && facts.is_constant && !facts.may_be_read_early && is_trivial(value)) {
    changing_facts(global, batch_.changes).value = value;
  }
  return nodes_.make_at<CellWrite>(provenance_of(source, nullptr, global->name), global, value,
                                   is_definition);
}

Expression* Simplifier::procedure_reference(StaticProcedure* procedure) {
  if (procedure->primitive != nullptr) {
    traits_met_ |= procedure->primitive->traits;
  } else if (procedure->stage == StaticProcedure::Stage::simplifying) {
    procedure->is_recursive = true;
  } else if (procedure->is_system || procedure_depth_ < max_procedure_depth) {
    simplify_procedure(*procedure);
  } else {
    put_off_.push_back(procedure);
  }
  return nodes_.make<ProcedureReference>(procedure);
}

Expression* Simplifier::conditional(core::Conditional& source) {
  Expression* test = simplify(source.test);
  if (const std::optional<bool> truth = known_truth(test); truth && optimize_) {
    return simplify(*truth ? source.consequent : source.alternative);
  }
  return nodes_.make<core::Conditional>(test, simplify(source.consequent),
                                        simplify(source.alternative));
}

Variable* Simplifier::rename(Variable* source) {
  auto* renamed = nodes_.arena().make<Variable>(source->name, source->assigned);
  (*context_.knowledge)[source] = {nodes_.reference(renamed)};
  return renamed;
}

core::Lambda* Simplifier::lambda(core::Lambda& source, bool is_named_in_reports) {
  const core::Restorer scope{context_};
  context_.is_outside_lambdas = false;
  if (is_named_in_reports && source.name.is_symbol()) context_.procedure = source.name;
  const std::span<core::Clause> clauses = nodes_.arena().copy(source.clauses);
  for (core::Clause& clause : clauses) {
    Bindings assigned;
    clause.parameters = nodes_.arena().copy(clause.parameters);
    for (Variable*& parameter : clause.parameters) {
      parameter = rename(parameter);
      if (!parameter->assigned) continue;
      assigned.push_back({parameter, nullptr});
      parameter = nodes_.temporary();
      assigned.back().value = nodes_.reference(parameter);
    }
    clause.body = nodes_.let(assigned, simplify(clause.body));
  }
  return nodes_.make<core::Lambda>(builder_.mention(source.name), clauses);
}

// Lets later references to `source` stand for `value`, which is simplified.
void Simplifier::bind(Variable* source, Expression* value, Bindings& bindings) {
  if (!source->assigned && optimize_ && is_trivial(value)) {
    (*context_.knowledge)[source] = {value};
    return;
  }
  Variable* variable = rename(source);
  if (auto* procedure = as<core::Lambda>(value); procedure != nullptr && !variable->assigned) {
    (*context_.knowledge)[variable] = {nullptr, procedure};
  }
  bindings.push_back({variable, value});
}

Expression* Simplifier::make_trivial(Expression* value, Bindings& bindings) {
  if (is_trivial(value)) return value;
  bind(scratch_.temporary(), value, bindings);
  return nodes_.reference(bindings.back().variable);
}

Expression* Simplifier::enclose(const Bindings& bindings, Expression* body) {
  std::span<const core::Binding> outer = bindings;
  for (std::size_t index = outer.size(); index-- > 0;) {
    if (outer[index].value->form != Form::lambda || outer[index].variable->assigned) continue;
    body = nodes_.letrec(outer.subspan(index, 1), nodes_.let(outer.subspan(index + 1), body));
    outer = outer.first(index);
  }
  return nodes_.let(outer, body);
}

Expression* Simplifier::letrec(core::Letrec& source) {
  const std::span<core::Binding> bindings = nodes_.arena().copy(source.bindings);
  for (core::Binding& binding : bindings) {
    binding.variable = rename(binding.variable);
    (*context_.knowledge)[binding.variable] = {};
  }
  for (core::Binding& binding : bindings) {
    binding.value = lambda(*as<core::Lambda>(binding.value), !is_written_as_loop(source));
    if (!context_.is_copy) {
      binding.value =
          unrolled(*as<core::Lambda>(binding.value), nodes_.reference(binding.variable));
    }
  }
  for (const auto& [variable, value] : bindings) {
    (*context_.knowledge)[variable].lambda = as<core::Lambda>(value);
  }
  return nodes_.make<core::Letrec>(bindings, simplify(source.body));
}

}  // namespace mtvm::frontend

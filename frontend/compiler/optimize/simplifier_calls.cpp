// The simplifier's treatment of calls.

#include <algorithm>

#include "frontend/compiler/optimize/simplifier.h"

namespace mtvm::frontend {

namespace {

// Sizes are in nodes. A procedure that is given a procedure, as `map` is, may be larger: inlining
// it turns an unknown call in a loop into a known one.
constexpr std::size_t max_inlined_size = 32;
constexpr std::size_t max_specialized_size = 120;
constexpr std::size_t max_unrolled_size = 48;
constexpr unsigned max_inlining_depth = 4;

void find_inner_calls(Expression*& expression, bool is_result, const core::Lambda& lambda,
                      Expression* self, std::vector<Expression**>& found) {
  if (expression->form == Form::lambda) return;
  for_each_child(expression, [&](Expression*& child) {
    find_inner_calls(child, is_result && is_result_of(expression, child), lambda, self, found);
  });
  auto* call = as<Invocation>(expression);
  if (call != nullptr && !is_result && call->procedure->form == self->form &&
      referenced_procedure(call->procedure) == referenced_procedure(self) &&
      referenced_variable(call->procedure) == referenced_variable(self) &&
      matching_clause(lambda, call->arguments.size()) != nullptr) {
    found.push_back(&expression);
  }
}

// The slots of the lambda's calls of `self` that are not tail calls, innermost first.
std::vector<Expression**> inner_calls(core::Lambda& lambda, Expression* self) {
  std::vector<Expression**> found;
  find_inner_calls(lambda.clauses[0].body, true, lambda, self, found);
  return found;
}

}  // namespace

const core::Lambda* Simplifier::known_lambda(Expression* procedure) {
  if (auto* literal = as<core::Lambda>(procedure)) return literal;
  if (const Knowledge* known = knowledge_of(procedure)) return known->lambda;
  const StaticProcedure* global = referenced_procedure(procedure);
  return global != nullptr && global->primitive == nullptr ? global->lambda : nullptr;
}

Expression* Simplifier::call(Expression* procedure, Expressions operands,
                             const Expression& source) {
  const Expressions arguments = simplify_all(operands);
  const auto* literal = as<core::Lambda>(procedure);
  const core::Clause* clause =
      literal != nullptr ? matching_clause(*literal, arguments.size()) : nullptr;
  Expression* result = clause != nullptr ? run_clause(*clause, arguments)
                                         : apply(simplify(procedure), arguments, source);
  if (context_.is_outside_lambdas && as<PrimitiveCall>(result) == nullptr) has_called_ = true;
  return result;
}

// The clause's body, with its parameters bound to the arguments, which are simplified.
Expression* Simplifier::run_clause(const core::Clause& clause, Expressions arguments) {
  Bindings bindings;
  for (std::size_t index = 0; index < clause.parameters.size(); ++index) {
    const bool is_rest = clause.has_rest && index + 1 == clause.parameters.size();
    bind(clause.parameters[index], is_rest ? list_of(arguments.subspan(index)) : arguments[index],
         bindings);
  }
  return enclose(bindings, simplify(clause.body));
}

// The procedure and the arguments are simplified.
Expression* Simplifier::apply(Expression* procedure, Expressions arguments,
                              const Expression& source) {
  if (auto* letrec = as<core::Letrec>(procedure)) {
    letrec->body = apply(letrec->body, arguments, source);
    return letrec;
  }
  Bindings bindings;
  const auto evaluate_arguments = [&] {
    for (Expression*& argument : arguments) argument = make_trivial(argument, bindings);
  };
  if (auto* assumption = as<Assumption>(procedure)) {
    if (Expression* negated = negate_in_place(*assumption, arguments, source)) return negated;
    evaluate_arguments();
    assumption->fast = apply(assumption->fast, nodes_.arena().copy(arguments), source);
    assumption->general = plain_call(assumption->general, arguments, provenance_of(source));
    return enclose(bindings, assumption);
  }
  if (auto* sequence = as<core::Sequence>(procedure)) {
    evaluate_arguments();
    sequence->expressions.back() = apply(sequence->expressions.back(), arguments, source);
    return enclose(bindings, sequence);
  }

  const StaticProcedure* global = referenced_procedure(procedure);
  if (global != nullptr && global->primitive != nullptr) {
    const vm::Primitive* primitive = global->primitive;
    if (primitive->accepts(arguments.size()) && primitive->effect != vm::Effect::machine) {
      return primitive_call(primitive, arguments, provenance_of(source, primitive));
    }
    if (optimize_ && primitive->intrinsic == vm::Intrinsic::apply_values) {
      if (Expression* received = receive_values(arguments, source)) return received;
    }
  }
  if (global != nullptr && global->never_returns) {
    // Not a tail call, so that a backtrace shows where it was made.
    return nodes_.sequence(plain_call(procedure, arguments, provenance_of(source)),
                           nodes_.constant(vm::Value::unspecified()));
  }
  if (optimize_) {
    if (Expression* inlined = try_inlining(procedure, arguments, source)) return inlined;
  }
  return plain_call(procedure, arguments, provenance_of(source));
}

// The negation of a test, where the names of both may be redefined. Each version of the negation
// gets its own copy of the test, which can then branch and need not make a boolean.
Expression* Simplifier::negate_in_place(Assumption& negation, Expressions arguments,
                                        const Expression& source) {
  const StaticProcedure* assumed = referenced_procedure(negation.fast);
  if (!optimize_ || arguments.size() != 1 || assumed == nullptr || assumed->primitive == nullptr ||
      assumed->primitive->intrinsic != vm::Intrinsic::is_false) {
    return nullptr;
  }
  Expression*& operand = innermost_body(arguments[0]);
  const auto* test = as<Assumption>(operand);
  const auto* fast = test != nullptr ? as<PrimitiveCall>(test->fast) : nullptr;
  // Nothing nested is copied, or a chain of negations would double at each.
  if (fast == nullptr || !std::ranges::all_of(fast->arguments, is_trivial)) return nullptr;
  Expression* copy = [&] {
    const core::Restorer scope{context_};
    context_.is_copy = true;
    context_.inlined_at = nullptr;
    return simplify(operand);
  }();
  negation.general = plain_call(negation.general, nodes_.list({copy}), provenance_of(source));
  negation.fast = apply(negation.fast, nodes_.list({operand}), source);
  operand = &negation;
  return arguments[0];
}

Expression* Simplifier::try_inlining(Expression* procedure, Expressions arguments,
                                     const Expression& source) {
  bool* is_being_inlined = nullptr;
  if (Knowledge* known = knowledge_of(procedure); known != nullptr && !known->is_recursive) {
    is_being_inlined = &known->is_being_inlined;
  } else if (StaticProcedure* global = referenced_procedure(procedure);
             global != nullptr && global->stage == StaticProcedure::Stage::simplified &&
             !global->is_recursive) {
    is_being_inlined = &global->is_being_inlined;
  }
  const core::Lambda* callee = known_lambda(procedure);
  if (callee == nullptr || is_being_inlined == nullptr || *is_being_inlined ||
      context_.inlining_depth >= max_inlining_depth) {
    return nullptr;
  }
  const core::Clause* clause = matching_clause(*callee, arguments.size());
  const bool is_given_procedure = std::ranges::any_of(arguments, [&](Expression* argument) {
    return known_lambda(argument) != nullptr || referenced_procedure(argument) != nullptr;
  });
  const std::size_t most =
      (is_given_procedure ? max_specialized_size : max_inlined_size) + arguments.size();
  if (clause == nullptr || size_up_to(clause->body, most) > most) return nullptr;

  const core::Restorer scope{*is_being_inlined};
  *is_being_inlined = true;
  return inline_clause(*clause, arguments, provenance_of(source));
}

Expression* Simplifier::inline_clause(const core::Clause& clause, Expressions arguments,
                                      const Provenance* site) {
  const core::Restorer scope{context_};
  context_.is_copy = true;
  context_.is_outside_lambdas = false;  // Each call makes its own record types.
  context_.inlined_at = site;
  ++context_.inlining_depth;
  return run_clause(clause, arguments);
}

// A small procedure that calls itself, other than to loop, is inlined into itself once. That saves
// most calls in a tree recursion, whose leaves outnumber the rest.
core::Lambda* Simplifier::unrolled(core::Lambda& simplified, Expression* self) {
  if (!optimize_ || simplified.clauses.size() != 1 ||
      size_up_to(&simplified, max_unrolled_size) > max_unrolled_size ||
      inner_calls(simplified, self).empty()) {
    return &simplified;
  }
  const core::Restorer scope{context_};
  context_.is_copy = true;
  context_.inlined_at = nullptr;
  core::Lambda* copy = lambda(simplified, false);
  for (Expression** slot : inner_calls(*copy, self)) {
    const Invocation& inner = *as<Invocation>(*slot);
    *slot = inline_clause(simplified.clauses[0], inner.arguments, inner.provenance);
  }
  return copy;
}

Expression* Simplifier::plain_call(Expression* procedure, Expressions arguments,
                                   const Provenance* provenance) {
  if (arguments.size() > vm::max_register_arguments) {
    Bindings bindings;
    Expression* list = make_trivial(list_of(arguments), bindings);
    Expression* spread =
        procedure_reference(primitives_.procedure_of(vm::find_primitive(vm::Intrinsic::apply)));
    return enclose(bindings, plain_call(spread, nodes_.list({procedure, list}), provenance));
  }
  return nodes_.make_at<Invocation>(provenance, procedure, arguments);
}

// Intrinsic::apply_values of a consumer and some results, when it is known how many values the
// consumer takes.
Expression* Simplifier::receive_values(Expressions arguments, const Expression& source) {
  Expression* consumer = arguments[0];
  const core::Lambda* known = known_lambda(consumer);
  if (known == nullptr || !is_trivial(consumer) || known->clauses.size() != 1 ||
      known->clauses[0].has_rest) {
    return nullptr;
  }
  const std::size_t count = known->clauses[0].parameters.size();
  if (count == 1) return nullptr;

  Expression*& last = innermost_body(arguments[1]);
  if (auto* values = as_call_of(last, vm::Intrinsic::values);
      values && values->arguments.size() == count) {
    last = apply(consumer, values->arguments, source);
    return arguments[1];
  }
  const Provenance* provenance = provenance_of(source);
  Bindings bindings;
  Expression* results = make_trivial(
      primitive_call(vm::Intrinsic::check_values, {arguments[1], nodes_.number(count)}, provenance),
      bindings);
  std::vector<Expression*> fields;
  for (std::size_t index = 0; index < count; ++index) {
    fields.push_back(
        primitive_call(vm::Intrinsic::field, {results, nodes_.number(index)}, provenance));
  }
  return enclose(bindings, apply(consumer, nodes_.arena().copy(fields), source));
}

}  // namespace mtvm::frontend

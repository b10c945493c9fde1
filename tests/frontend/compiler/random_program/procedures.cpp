// Procedures, calls and loops.

#include <utility>

#include "tests/frontend/compiler/random_program/generator.h"

namespace mtvm::testing::random_programs {

Text ProgramGenerator::lambda(Context context, int count) {
  return form({"lambda", form(declare(context, count)), body(context)});
}

// The parameters and body of one clause.
Text ProgramGenerator::clause(Context context, int count, bool rest) {
  Text parameters = joined(declare(context, count));
  if (!rest) return joined({form({parameters}), body(context)});
  context.scope.push_back({fresh("rest"), Kind::list});
  const Text& name = context.scope.back().name;
  return joined({count == 0 ? name : form({parameters, ".", name}), body(context)});
}

// Generates a procedure's text, whose cost goes to the signature instead of the surroundings.
Text ProgramGenerator::measured(Context context, Signature& signature,
                                const std::function<Text(Context&)>& make) {
  context.effects = signature.effects;
  context.repeats = 1;
  const std::size_t outer_cost = std::exchange(cost_, 0);
  Text text = make(context);
  signature.cost = std::exchange(cost_, outer_cost);
  return text;
}

Text ProgramGenerator::procedure(const Context& context, Signature& signature) {
  return measured(context, signature, [&](Context& inner) {
    if (one_in(6)) {
      const int other = signature.arity + 1 + below(2);
      return form({"case-lambda", form({clause(inner, other, false)}),
                   form({clause(inner, signature.arity, signature.rest)})});
    }
    if (!one_in(4)) return form({"lambda", clause(inner, signature.arity, signature.rest)});
    const Texts state = declare(inner, 1 + below(3));  // A closure over variables of its own.
    Texts values;
    while (values.size() < state.size()) values.push_back(literal());
    return form({"let", bindings(state, values),
                 form({"lambda", clause(inner, signature.arity, signature.rest)})});
  });
}

Signature ProgramGenerator::new_signature(const Context& context) {
  return {.arity = arity(),
          .effects = std::min(context.effects, static_cast<Effects>(std::min(below(4), 2)))};
}

Text ProgramGenerator::procedure_definition(Context& context) {
  Variable variable{fresh("f"), Kind::procedure, one_in(5), new_signature(context)};
  variable.signature.rest = one_in(4);
  const Text value = procedure(context, variable.signature);
  context.scope.push_back(variable);
  return form({"define", variable.name, value});
}

// A new value for an assigned variable. A new procedure calls no older one, as that might call it
// back, and no continuation, as it may outlive one.
Text ProgramGenerator::replacement(const Context& context, const Variable& variable) {
  if (variable.kind == Kind::number) return expression(context);
  Context leaf = context.shallow();
  std::erase_if(leaf.scope, [](const Variable& other) {
    return other.kind == Kind::procedure || other.kind == Kind::continuation;
  });
  Signature signature = variable.signature;
  return procedure(leaf, signature);
}

// One to three procedures that call each other, in tail position or not, until fuel runs out.
Text ProgramGenerator::recursive_definitions(Context& context) {
  Signature signature = new_signature(context);
  const int fuel = one_in(4) ? 40 : 1 + below(5);
  signature.fuel = std::to_string(fuel);
  Texts names;
  for (int left = below(3); left >= 0; --left) names.push_back(fresh("r"));
  Text text = measured(context, signature, [&](const Context& outer) {
    Texts definitions;
    for (const Text& name : names) {
      Context inner = outer.repeated(fuel);
      --inner.depth;
      const Text parameters = joined(declare(inner, signature.arity));
      Text again = form({any_of(names), "(- fuel 1)", joined(operands(inner, signature.arity))});
      if (one_in(2)) again = form({"-", expression(inner.limited_to(Effects::none)), again});
      definitions.push_back(form({"define", form({name, "fuel", parameters}),
                                  form({"if (<= fuel 0)", expression(inner), again})}));
    }
    return joined(definitions);
  });
  for (const Text& name : names) context.scope.push_back({name, Kind::procedure, false, signature});
  return text;
}

Text ProgramGenerator::call(const Context& context) {
  const Variable* callee = find(context, Kind::procedure);
  if (callee == nullptr || one_in(8)) {
    return form({"twice", lambda(context.repeated(2), 1), expression(context)});
  }
  const Signature& signature = callee->signature;
  cost_ += signature.cost * context.repeats;
  Texts arguments = operands(callee->assigned ? context.limited_to(Effects::reads) : context,
                             signature.arity + (signature.rest ? arity() : 0));
  if (!signature.fuel.empty()) arguments.insert(arguments.begin(), signature.fuel);
  if (one_in(6)) return form({form({"opaque", callee->name}), joined(arguments)});
  if (!one_in(6)) return form({callee->name, joined(arguments)});
  const auto split = arguments.begin() + below(arguments.size() + 1);
  return form({"apply", callee->name, joined({arguments.begin(), split}),
               form({"list", joined({split, arguments.end()})})});
}

Text ProgramGenerator::loop(const Context& context) {
  const int turns = 1 + below(4);
  const int count = arity();
  const Texts values = operands(context, count);
  Context inner = context.repeated(turns);
  const Text counter = fresh("i");
  inner.scope.push_back({counter});
  const Texts names = declare(inner, count);
  const Texts steps = operands(inner, count);
  const Text next = form({"+", counter, "1"});
  const Text done = form({any_of({"=", ">="}), counter, std::to_string(turns)});

  const bool is_do = one_in(3);
  Texts clauses{form({counter, "0", is_do ? next : ""})};
  for (int i = 0; i < count; ++i)
    clauses.push_back(form({names[i], values[i], is_do ? steps[i] : ""}));
  if (is_do) {
    return form({"do", form(clauses), form({done, expression(inner)}),
                 inner.effects == Effects::writes ? statement(inner) : ""});
  }
  const Text name = fresh("loop");
  Text again = form({one_in(8) ? form({"opaque", name}) : name, next, joined(steps)});
  if (one_in(3)) {  // Each turn's closure must keep that turn's variables.
    const Text thunk = fresh("later");
    const Text result = fresh("result");
    again = form({"letrec*", bindings({thunk, result}, {lambda(inner, 0), again}),
                  form({"-", result, form({one_in(2) ? form({"opaque", thunk}) : thunk})})});
  }
  return form({"let", name, form(clauses), form({"if", done, expression(inner), again})});
}

}  // namespace mtvm::testing::random_programs

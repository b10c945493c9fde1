// Local variables and bodies.

#include "tests/frontend/compiler/random_program/generator.h"

namespace mtvm::testing::random_programs {

Text ProgramGenerator::binding(const Context& context) {
  Context inner = context;
  if (one_in(16)) return many_locals(inner);
  const int count = arity();
  const Texts values = operands(context, count);
  const Texts names = declare(inner, count);
  switch (below(6)) {
    case 0: return form({form({"lambda", form(names), body(inner)}), joined(values)});
    case 1:
      return form(
          {"let-values", form({form({form(names), producer(context, values)})}), body(inner)});
    case 2:
      return form({"call-with-values", form({"lambda ()", producer(context, values)}),
                   form({"lambda", form(names), body(inner)})});
    default: return form({"let", bindings(names, values), body(inner)});
  }
}

Text ProgramGenerator::producer(const Context& context, const Texts& values) {
  const Text all = joined(values);
  switch (below(4)) {
    case 0: return form({"(opaque values)", all});
    case 1: return form({"call/cc", form({"lambda (return)", form({"return", all})})});
    case 2:
      return form({"if", test(context.shallow()), form({"values", all}),
                   form({"values", joined({values.rbegin(), values.rend()})})});
    default: return form({"values", all});
  }
}

// All the locals stay live across an expression.
Text ProgramGenerator::many_locals(Context& context) {
  Texts names;
  Texts values;
  for (int left = below(100); left >= 0; --left) {
    values.push_back(one_in(2) ? form({"opaque", atom(context)}) : expression(context.shallow()));
    names.push_back(declare(context, 1)[0]);
  }
  const Text result = fresh("result");
  const Text sum = form({"total", form({"list", result, joined(names)})});
  return form({"let*", bindings(names, values), "(let", bindings({result}, {expression(context)}),
               one_in(3) ? form({form({"opaque", form({"lambda ()", sum})})}) : sum, ")"});
}

Text ProgramGenerator::body(Context context) {
  Texts parts;
  if (context.depth > 0) {
    for (int left = one_in(2) ? 0 : below(3); left >= 0 && one_in(2); --left) {
      Context inner = context;
      --inner.depth;
      parts.push_back(definition(inner, context.effects));
      context.scope = inner.scope;
    }
  }
  while (context.effects == Effects::writes && one_in(3)) parts.push_back(statement(context));
  parts.push_back(expression(context));
  return joined(parts);
}

Text ProgramGenerator::definition(Context& context, Effects limit) {
  const Context own = context.limited_to(limit);
  const auto define = [&](Kind kind, const Text& value) {
    context.scope.push_back({fresh("v"), kind, kind == Kind::number && one_in(2)});
    return form({"define", context.scope.back().name, value});
  };
  switch (below(8)) {
    case 0: return define(Kind::number, expression(own));
    case 1: return define(Kind::list, list(own));
    case 2: return define(Kind::vector, operation(own, "vector", 3));
    case 3: return define(Kind::record, operation(own, "make-duo", 2));
    case 4: return recursive_definitions(context);
    default: return procedure_definition(context);
  }
}

}  // namespace mtvm::testing::random_programs

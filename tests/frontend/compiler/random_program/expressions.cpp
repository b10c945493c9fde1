// Arithmetic, tests and data.

#include "tests/frontend/compiler/random_program/generator.h"

namespace mtvm::testing::random_programs {

Text ProgramGenerator::literal() {
  if (!one_in(4)) return std::to_string(below(14) - 3);
  if (one_in(3)) return any_of({"0.5", "-2.25", "3.0", "-0.0", "1e-300", "1e300", "+nan.0"});
  // Near the edges of immediate operands, fixnums and machine words.
  const int bits = std::vector{7, 8, 15, 16, 23, 30, 31, 32, 53, 59, 60, 61, 62, 63}[below(14)];
  const Text sign = one_in(2) ? "-" : "";
  return sign + std::to_string((std::uint64_t{1} << bits) + below(3) - 1);
}

Text ProgramGenerator::atom(const Context& context) {
  const Variable* variable = find(context, Kind::number);
  if (variable != nullptr && !one_in(4)) return variable->name;
  return one_in(5) ? form({"opaque", literal()}) : literal();
}

Texts ProgramGenerator::operands(const Context& context, int count) {
  const int writer = context.effects == Effects::writes ? below(count + 1) : count;
  const Context others = context.limited_to(writer < count ? Effects::none : Effects::reads);
  Texts texts;
  for (int i = 0; i < count; ++i) {
    const Context& own = i == writer ? context : others;
    texts.push_back(count > 3 && !one_in(count) ? atom(own) : expression(own));
  }
  return texts;
}

Text ProgramGenerator::operation(const Context& context, const Text& name, int count) {
  return form({name, joined(operands(context, count))});
}

Text ProgramGenerator::expression(const Context& outer) {
  cost_ += outer.repeats;
  if (outer.depth <= 0 || one_in(8)) return atom(outer);
  Context context = outer;
  --context.depth;
  switch (below(context.effects == Effects::writes ? 14 : 11)) {
    case 0:
    case 1: return arithmetic(context);
    case 2:
    case 3: return conditional(context);
    case 4:
    case 5: return binding(context);
    case 6:
    case 7: return call(context);
    case 8: return loop(context);
    case 9: return selection(context);
    case 10: return form({"let ()", body(context)});
    case 11: return form({"begin", statement(context), expression(context)});
    default: return control(context);
  }
}

Text ProgramGenerator::arithmetic(const Context& context) {
  switch (below(7)) {
    case 0: return form({"clip", operation(context, "*", 2)});
    case 1: return operation(context, any_of({"-", "abs", "floor", "inexact"}), 1);
    case 2: {
      const Texts pair = operands(context, 2);
      return form({any_of({"quotient", "remainder", "modulo", "min", "max"}),
                   form({"whole", pair[0]}), form({"divisor", pair[1]})});
    }
    case 3: return form({any_of({"+", "-"}), expression(context), literal()});
    default: return operation(context, any_of({"+", "-"}), 2 + below(2));
  }
}

Text ProgramGenerator::test(const Context& outer) {
  Context context = outer;
  --context.depth;
  switch (below(outer.depth > 0 ? 9 : 6)) {
    case 0: return operation(context, any_of({"zero?", "negative?", "exact-integer?"}), 1);
    case 1: return form({any_of({"even?", "odd?"}), operation(context, "whole", 1)});
    case 2: return form({any_of({"null?", "pair?"}), list(context)});
    case 3:
    case 4:
    case 5: return operation(context, any_of({"<", "<=", "=", ">", ">="}), 2 + below(5) / 4);
    case 6: return form({"not", test(context)});
    default: return form({any_of({"and", "or"}), test(context), test(context)});
  }
}

Text ProgramGenerator::conditional(const Context& context) {
  switch (below(6)) {
    case 0:
      return form({"case", form({"modulo", operation(context, "whole", 1), "7"}),
                   form({"(0 5)", expression(context)}), form({"(1 a #\\b)", expression(context)}),
                   form({"(2) =>", lambda(context, 1)}), form({"else", expression(context)})});
    case 1:
      return form({"or", form({"and", test(context), expression(context)}), expression(context)});
    case 2:
      return form({"cond", form({test(context), expression(context)}),
                   form({form({"assv", expression(context), "'((1 . 10) (2 . 20))"}), "=> cdr"}),
                   form({"else", expression(context)})});
    default: return form({"if", test(context), expression(context), expression(context)});
  }
}

Text ProgramGenerator::list(const Context& context) {
  const Variable* variable = find(context, Kind::list);
  if (variable == nullptr || one_in(3)) return operation(context, "list", arity());
  switch (below(4)) {
    case 0: return form({"reverse", variable->name});
    case 1:  // The order of map's calls is open too. A list has at most 30 elements.
      return form({"map", lambda(context.limited_to(Effects::reads).repeated(30).shallow(), 1),
                   variable->name});
    default: return variable->name;
  }
}

Text ProgramGenerator::selection(const Context& context) {
  const Context reader = context.limited_to(Effects::reads);
  const Variable* vector = find(context, Kind::vector);
  const Variable* record = find(context, Kind::record);
  if (context.effects != Effects::none) {
    if (vector != nullptr && one_in(2)) {
      return form({"vector-ref", vector->name, operation(reader, "index", 1)});
    }
    if (record != nullptr && one_in(2)) {
      return form({any_of({"duo-left", "duo-right"}), record->name});
    }
    if (one_in(8)) return "(setting)";
  }
  switch (below(4)) {
    case 0: return form({any_of({"car", "cdr"}), operation(context, "cons", 2)});
    case 1: return form({"duo-right", operation(context, "make-duo", 2)});
    default: return form({any_of({"total", "total", "length", "apply +"}), list(context)});
  }
}

}  // namespace mtvm::testing::random_programs

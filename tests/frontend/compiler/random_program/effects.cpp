// Assignments, errors and continuations.

#include "tests/frontend/compiler/random_program/generator.h"

namespace mtvm::testing::random_programs {

Text ProgramGenerator::statement(const Context& outer) {
  Context context = outer;
  --context.depth;
  const int choice = below(9);
  if (const Variable* target = find(context, choice == 0 ? Kind::procedure : Kind::number, true);
      target != nullptr && choice < 4) {
    return form({"set!", target->name, replacement(context, *target)});
  }
  if (const Variable* vector = find(context, Kind::vector); vector != nullptr && choice == 4) {
    return form({"vector-set!", vector->name, std::to_string(below(3)), expression(context)});
  }
  if (const Variable* record = find(context, Kind::record); record != nullptr && choice == 5) {
    return form({"set-duo-left!", record->name, expression(context)});
  }
  if (choice == 6) return form({any_of({"when", "unless"}), test(context), statement(context)});
  if (choice == 7 && outer.depth > 0) {
    return form({"for-each", lambda(context.repeated(30).shallow(), 1), list(context)});
  }
  return operation(context, "note", 1);
}

Text ProgramGenerator::failure(const Context& context) {
  const Text value = atom(context);
  if (const Variable* callee = find(context, Kind::procedure);
      callee != nullptr && callee->signature.arity > 0 && one_in(4)) {
    return form({callee->name});
  }
  return any_of({form({"raise", value}), form({"error \"failed\"", value}), form({"car", value}),
                 form({"duo-left", value}), form({"+ 'a", value}), form({value}),
                 form({"vector-ref", form({"vector", value}), "1"}),
                 form({"quotient", form({"whole", value}), "0"})});
}

Text ProgramGenerator::control(const Context& context) {
  Context inner = context;
  const Context quiet = context.limited_to(Effects::reads).shallow();
  switch (below(8)) {
    case 0:
      inner.scope.push_back({fresh("k"), Kind::continuation});
      return form({"call/cc", form({"lambda", form({inner.scope.back().name}), body(inner)})});
    case 1:
    case 2: {
      const Variable* escape = find(context, Kind::continuation);
      return form({"if", test(context.shallow()),
                   escape != nullptr ? operation(context, escape->name, 1) : failure(context),
                   expression(context)});
    }
    case 3: {
      const Text raised = fresh("e");
      inner.scope.push_back({raised});
      return form({"guard",
                   form({raised, form({form({"number?", raised}), expression(inner)}),
                         one_in(4) ? "" : form({"else", expression(context)})}),
                   form({"when", test(context.shallow()), form({"note", failure(context)})}),
                   expression(context)});
    }
    case 4:
      return form({"dynamic-wind", form({"lambda ()", operation(quiet, "note", 1)}),
                   lambda(context, 0), form({"lambda ()", operation(quiet, "note", 1)})});
    case 5:
      return form({"parameterize", bindings({"setting"}, {expression(context)}), body(context)});
    default: return reentry(context);
  }
}

// Returns three times from a call/cc that may lie deep in the stack or inside a dynamic-wind.
Text ProgramGenerator::reentry(const Context& context) {
  const Text saved = fresh("saved");
  const Text visits = fresh("visits");
  Context inner = context.repeated(3);
  Text capture =
      form({"call/cc", form({"lambda (k)", form({"set!", saved, "k"}), expression(context)})});
  if (one_in(2)) {
    capture = form({"below", std::to_string(below(50)), form({"lambda ()", capture})});
  }
  if (one_in(3)) {
    capture = form({"dynamic-wind (lambda () (note 'in))", form({"lambda ()", capture}),
                    "(lambda () (note 'out))"});
  }
  const Texts values{expression(inner.limited_to(Effects::none)), capture};
  const Texts names = declare(inner, 2);
  return form({"let", bindings({saved, visits}, {"#f", "0"}),
               form({"let", bindings(names, values),
                     form({"set!", visits, form({"+", visits, "1"})}), statement(inner),
                     form({"if", form({"<", visits, "3"}), operation(inner, saved, 1),
                           expression(inner)})})});
}

}  // namespace mtvm::testing::random_programs

// Every generated expression yields a number; lists, records and procedures live in variables whose
// kind the generator knows. Two disciplines make the output well defined:
//
// - Order. An expression is generated under a limit on its effects. Among operands, whose order of
//   evaluation is open, either none writes, or one does and the others read no mutable state.
// - Termination. Loops and recursions count down, a procedure calls only older ones, and a call is
//   generated only if the callee's cost, times the repeats around it, fits a budget.
//
// Parts are joined from braced lists, which C++ evaluates left to right, so a seed means one
// program.
#include "tests/frontend/compiler/random_program.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <random>
#include <utility>
#include <vector>

namespace mtvm::testing {
// Keeps these common names from the tests that share a unity file with this one.
namespace random_programs {
namespace {

using Text = std::string;
using Texts = std::vector<Text>;

Text joined(const Texts& parts) {
  Text text;
  for (const Text& part : parts) text += (text.empty() || part.empty() ? "" : " ") + part;
  return text;
}

Text form(const Texts& parts) { return "(" + joined(parts) + ")"; }

constexpr const char* program_prologue = R"(
(define-record-type duo (make-duo left right) duo? (left duo-left set-duo-left!) (right duo-right))
(define hiding-place (make-vector 1 #f))
(define (opaque x) (vector-set! hiding-place 0 x) (vector-ref hiding-place 0))
(define (note x) (write x) (write-char #\space) x)
(define (clip x) (if (< -1e40 x 1e40) x 7))
(define (whole x) (if (exact-integer? x) x 3))
(define (divisor x) (if (eqv? (whole x) 0) 5 (whole x)))
(define (index x) (modulo (whole x) 3))
(define (total xs) (if (null? xs) 0 (- (car xs) (total (cdr xs)))))
(define (twice f x) (f (f x)))
(define (below depth thunk) (if (= depth 0) (thunk) (+ 1 (below (- depth 1) thunk))))
(define setting (make-parameter 1))
(define (attempt thunk) (guard (e ((number? e) e) ((error-object? e) -1)) (thunk)))
)";

enum class Effects { none, reads, writes };  // Raising and escaping count as writes.
enum class Kind { number, list, vector, record, procedure, continuation };

struct Signature {
  int arity = 0;
  bool rest = false;
  Effects effects = Effects::none;
  std::size_t cost = 0;
  Text fuel{};  // The first argument of a recursive procedure, not counted in the arity.
};

struct Variable {
  Text name;
  Kind kind = Kind::number;
  bool assigned = false;
  Signature signature{};
};

// What surrounds the expression being generated.
struct Context {
  std::vector<Variable> scope;
  Effects effects = Effects::writes;
  int depth = 0;  // Levels that may still be nested.
  std::size_t repeats = 1;

  Context limited_to(Effects limit) const {
    Context inner = *this;
    inner.effects = std::min(effects, limit);
    return inner;
  }
  Context repeated(int times) const {
    Context inner = *this;
    inner.repeats *= times;
    return inner;
  }
  Context shallow() const {
    Context inner = *this;
    inner.depth = std::min(depth, 1);
    return inner;
  }
};

class ProgramGenerator {
 public:
  explicit ProgramGenerator(std::uint32_t seed) : random_(seed) {}

  Text program() {
    const bool imports = one_in(2);  // Only a program without imports may redefine built-ins.
    Text text = imports ? "(import (scheme base) (scheme case-lambda) (scheme write))" : "";
    text += program_prologue;
    Context top;
    for (int i = 0; i < 24; ++i) {
      top.depth = 2 + below(3);
      text += (!imports && one_in(16) ? redefine_built_in() : top_level_form(top)) + "\n";
    }
    return text;
  }

 private:
  static constexpr std::size_t call_budget = 3000;

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }
  Text any_of(const Texts& choices) { return choices[below(choices.size())]; }
  Text fresh(const char* prefix) { return prefix + std::to_string(++names_); }
  int arity() { return one_in(12) ? below(26) : below(4); }

  // Prefers recent variables. Returns null if none is usable under the context's effects.
  const Variable* find(const Context& context, Kind kind, bool assigned_only = false) {
    std::vector<const Variable*> usable;
    for (const Variable& variable : context.scope) {
      if (variable.kind == kind && (variable.assigned || !assigned_only) &&
          (!variable.assigned || context.effects != Effects::none) &&
          variable.signature.effects <= context.effects &&
          variable.signature.cost * context.repeats <= call_budget) {
        usable.push_back(&variable);
      }
    }
    if (usable.empty()) return nullptr;
    return usable[std::max(below(usable.size()), below(usable.size()))];
  }

  // Declares number variables.
  Texts declare(Context& context, int count) {
    Texts names;
    for (int i = 0; i < count; ++i) {
      names.push_back(fresh("x"));
      context.scope.push_back({.name = names.back(), .assigned = one_in(4)});
    }
    return names;
  }

  static Text bindings(const Texts& names, const Texts& values) {
    Texts pairs;
    for (std::size_t i = 0; i < names.size(); ++i) pairs.push_back(form({names[i], values[i]}));
    return form(pairs);
  }

  // Top level

  Text top_level_form(Context& top) {
    const auto attempt = [&] { return form({"attempt (lambda ()", body(top), ")"}); };
    switch (below(8)) {
      case 0: {
        const Text value = attempt();
        return form({"define", declare(top, 1)[0], value});
      }
      case 1: return definition(top, Effects::reads);
      case 2:
      case 3: return procedure_definition(top);
      case 4:
        if (const Variable* old = find(top, one_in(2) ? Kind::procedure : Kind::number, true)) {
          return form({"define", old->name, replacement(top.limited_to(Effects::reads), *old)});
        }
        return recursive_definitions(top);
      default: return form({"begin (write", attempt(), ") (newline)"});
    }
  }

  Text redefine_built_in() {
    return form({"define", any_of({"(abs x)", "(floor x)", "(min x y)", "(zero? x)"}),
                 form({"-", literal(), "x"})});
  }

  // Numbers

  Text literal() {
    if (!one_in(4)) return std::to_string(below(14) - 3);
    if (one_in(3)) return any_of({"0.5", "-2.25", "3.0", "-0.0", "1e-300", "1e300", "+nan.0"});
    // Near the edges of immediate operands, fixnums and machine words.
    const int bits = std::vector{7, 8, 15, 16, 23, 30, 31, 32, 53, 59, 60, 61, 62, 63}[below(14)];
    const Text sign = one_in(2) ? "-" : "";
    return sign + std::to_string((std::uint64_t{1} << bits) + below(3) - 1);
  }

  Text atom(const Context& context) {
    const Variable* variable = find(context, Kind::number);
    if (variable != nullptr && !one_in(4)) return variable->name;
    return one_in(5) ? form({"opaque", literal()}) : literal();
  }

  Texts operands(const Context& context, int count) {
    const int writer = context.effects == Effects::writes ? below(count + 1) : count;
    const Context others = context.limited_to(writer < count ? Effects::none : Effects::reads);
    Texts texts;
    for (int i = 0; i < count; ++i) {
      const Context& own = i == writer ? context : others;
      texts.push_back(count > 3 && !one_in(count) ? atom(own) : expression(own));
    }
    return texts;
  }

  Text operation(const Context& context, const Text& name, int count) {
    return form({name, joined(operands(context, count))});
  }

  Text expression(const Context& outer) {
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

  Text arithmetic(const Context& context) {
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

  Text test(const Context& outer) {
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

  Text conditional(const Context& context) {
    switch (below(6)) {
      case 0:
        return form({"case", form({"modulo", operation(context, "whole", 1), "7"}),
                     form({"(0 5)", expression(context)}),
                     form({"(1 a #\\b)", expression(context)}),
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

  // Data

  Text list(const Context& context) {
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

  Text selection(const Context& context) {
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

  // Bindings

  Text binding(const Context& context) {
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

  Text producer(const Context& context, const Texts& values) {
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
  Text many_locals(Context& context) {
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

  Text body(Context context) {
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

  Text definition(Context& context, Effects limit) {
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

  // Procedures

  Text lambda(Context context, int count) {
    return form({"lambda", form(declare(context, count)), body(context)});
  }

  // The parameters and body of one clause.
  Text clause(Context context, int count, bool rest) {
    Text parameters = joined(declare(context, count));
    if (!rest) return joined({form({parameters}), body(context)});
    context.scope.push_back({fresh("rest"), Kind::list});
    const Text& name = context.scope.back().name;
    return joined({count == 0 ? name : form({parameters, ".", name}), body(context)});
  }

  // Generates a procedure's text, whose cost goes to the signature instead of the surroundings.
  Text measured(Context context, Signature& signature, const std::function<Text(Context&)>& make) {
    context.effects = signature.effects;
    context.repeats = 1;
    const std::size_t outer_cost = std::exchange(cost_, 0);
    Text text = make(context);
    signature.cost = std::exchange(cost_, outer_cost);
    return text;
  }

  Text procedure(const Context& context, Signature& signature) {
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

  Signature new_signature(const Context& context) {
    return {.arity = arity(),
            .effects = std::min(context.effects, static_cast<Effects>(std::min(below(4), 2)))};
  }

  Text procedure_definition(Context& context) {
    Variable variable{fresh("f"), Kind::procedure, one_in(5), new_signature(context)};
    variable.signature.rest = one_in(4);
    const Text value = procedure(context, variable.signature);
    context.scope.push_back(variable);
    return form({"define", variable.name, value});
  }

  // A new value for an assigned variable. A new procedure calls no older one, as that might call it
  // back, and no continuation, as it may outlive one.
  Text replacement(const Context& context, const Variable& variable) {
    if (variable.kind == Kind::number) return expression(context);
    Context leaf = context.shallow();
    std::erase_if(leaf.scope, [](const Variable& other) {
      return other.kind == Kind::procedure || other.kind == Kind::continuation;
    });
    Signature signature = variable.signature;
    return procedure(leaf, signature);
  }

  // One to three procedures that call each other, in tail position or not, until fuel runs out.
  Text recursive_definitions(Context& context) {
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
    for (const Text& name : names)
      context.scope.push_back({name, Kind::procedure, false, signature});
    return text;
  }

  Text call(const Context& context) {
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

  Text loop(const Context& context) {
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

  // Effects

  Text statement(const Context& outer) {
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

  Text failure(const Context& context) {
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

  Text control(const Context& context) {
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
  Text reentry(const Context& context) {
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

  std::mt19937 random_;
  int names_ = 0;
  std::size_t cost_ = 0;  // Roughly, the expressions evaluated by what has been generated.
};

}  // namespace
}  // namespace random_programs

std::string random_program(std::uint32_t seed) {
  return random_programs::ProgramGenerator(seed).program();
}

}  // namespace mtvm::testing

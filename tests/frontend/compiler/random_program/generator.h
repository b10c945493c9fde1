#pragma once

// Every generated expression yields a number; lists, records and procedures live in variables whose
// kind the generator knows. Two disciplines make the output well defined:
//
// - Order. An expression is generated under a limit on its effects. Among operands, whose order of
//   evaluation is open, either none writes, or one does and the others read no mutable state.
// - Termination. Loops and recursions count down, a procedure calls only older ones, and a call is
//   generated only if the callee's cost, times the repeats around it, fits a budget.

#include <cstdint>
#include <functional>
#include <random>

#include "tests/frontend/compiler/random_program/context.h"

namespace mtvm::testing::random_programs {

// Its programs end soon, succeed, and print the same whatever the order in which operands are
// evaluated, whether they are run as files or typed into the REPL.
class ProgramGenerator {
 public:
  explicit ProgramGenerator(std::uint32_t seed) : random_(seed) {}

  Text program();

 private:
  // generator.cpp
  int below(std::size_t limit);
  bool one_in(int chances);
  Text any_of(const Texts& choices);
  Text fresh(const char* prefix);
  int arity();
  const Variable* find(const Context& context, Kind kind, bool assigned_only = false);
  Texts declare(Context& context, int count);

  // top_level.cpp
  Text top_level_form(Context& top);
  Text redefine_built_in();

  // expressions.cpp
  Text literal();
  Text atom(const Context& context);
  Texts operands(const Context& context, int count);
  Text operation(const Context& context, const Text& name, int count);
  Text expression(const Context& outer);
  Text arithmetic(const Context& context);
  Text test(const Context& outer);
  Text conditional(const Context& context);
  Text list(const Context& context);
  Text selection(const Context& context);

  // bindings.cpp
  Text binding(const Context& context);
  Text producer(const Context& context, const Texts& values);
  Text many_locals(Context& context);
  Text body(Context context);
  Text definition(Context& context, Effects limit);

  // procedures.cpp
  Text lambda(Context context, int count);
  Text clause(Context context, int count, bool rest);
  Text measured(Context context, Signature& signature, const std::function<Text(Context&)>& make);
  Text procedure(const Context& context, Signature& signature);
  Signature new_signature(const Context& context);
  Text procedure_definition(Context& context);
  Text replacement(const Context& context, const Variable& variable);
  Text recursive_definitions(Context& context);
  Text call(const Context& context);
  Text loop(const Context& context);

  // effects.cpp
  Text statement(const Context& outer);
  Text failure(const Context& context);
  Text control(const Context& context);
  Text reentry(const Context& context);

  std::mt19937 random_;
  int names_ = 0;
  std::size_t cost_ = 0;  // Roughly, the expressions evaluated by what has been generated.
};

}  // namespace mtvm::testing::random_programs

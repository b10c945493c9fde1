#include "tests/frontend/compiler/random_program/generator.h"

namespace mtvm::testing::random_programs {
namespace {

constexpr std::size_t call_budget = 3000;

}  // namespace

int ProgramGenerator::below(std::size_t limit) { return static_cast<int>(random_() % limit); }

bool ProgramGenerator::one_in(int chances) { return below(chances) == 0; }

Text ProgramGenerator::any_of(const Texts& choices) { return choices[below(choices.size())]; }

Text ProgramGenerator::fresh(const char* prefix) { return prefix + std::to_string(++names_); }

int ProgramGenerator::arity() { return one_in(12) ? below(26) : below(4); }

// Prefers recent variables. Returns null if none is usable under the context's effects.
const Variable* ProgramGenerator::find(const Context& context, Kind kind, bool assigned_only) {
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
Texts ProgramGenerator::declare(Context& context, int count) {
  Texts names;
  for (int i = 0; i < count; ++i) {
    names.push_back(fresh("x"));
    context.scope.push_back({.name = names.back(), .assigned = one_in(4)});
  }
  return names;
}

}  // namespace mtvm::testing::random_programs

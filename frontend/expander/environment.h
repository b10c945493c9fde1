#pragma once

// What identifiers mean at top level.

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "frontend/core/core.h"
#include "frontend/reader/syntax.h"

namespace mtvm::frontend {

class Environment;
class SystemLibrary;
struct Keyword;

struct GlobalVariable : core::Global {
  Environment* home = nullptr;
  Identifier* identifier = nullptr;  // Plain.
  bool defined = false;              // Here, so that it no longer merely stands for an import.
  bool assignable = false;           // Of a library: code in later Units may assign it.
  std::size_t first_unit = 0;        // How many Units its home had finished when it was made.
};

using Unbound = std::monostate;
using Meaning =
    std::variant<Unbound, core::Variable*, GlobalVariable*, const Macro*, const Keyword*>;

// The meaning, if it is one of that kind.
template <class Kind>
Kind* meaning_as(const Meaning& meaning) {
  Kind* const* found = std::get_if<Kind*>(&meaning);
  return found == nullptr ? nullptr : *found;
}
inline bool is_bound(const Meaning& meaning) { return !std::holds_alternative<Unbound>(meaning); }
inline bool is_syntax(const Meaning& meaning) {
  return meaning_as<const Macro>(meaning) != nullptr ||
         meaning_as<const Keyword>(meaning) != nullptr;
}

using Exports = std::vector<std::pair<Identifier*, Meaning>>;

// One bit for each of the system's libraries.
using LibrarySet = std::uint64_t;

// Thrown, before anything changes, by code that needs an environment of its own.
struct EnvironmentIsShared {};

class Environment {
 public:
  Environment(SystemLibrary& system, NameTable& names, core::Global::Owner owner)
      : system_(system), names_(names), owner_(owner) {}

  // The definition that a plain identifier refers to, wherever it was made.
  Meaning find(Identifier* name);
  // Whether this environment's own code has defined it.
  bool defines(Identifier* name);
  // What code here refers to it through. It must not be syntax.
  GlobalVariable& variable(Identifier* name);

  GlobalVariable& define_variable(Identifier* name);
  // A variable that no plain identifier refers to.
  GlobalVariable& new_variable(Identifier* name);
  void define_macro(Identifier* name, const Macro* macro);
  void import(Identifier* name, Meaning meaning);
  // Takes time only for the names that have been used.
  void import_system(LibrarySet library);
  // Returns the variables of earlier Units that imports have given a new meaning since the last.
  std::vector<GlobalVariable*> finish_unit();

  // Whether the system's public names are visible without an import.
  void see_everything(bool on) { sees_everything_ = on; }
  // A library is complete: whatever it has not defined by now, it never will.
  void seal() { sealed_ = true; }
  // From now on, it stands for many environments that have the same imports.
  void share() { shared_ = true; }
  void expect_unshared() const {
    if (shared_) throw EnvironmentIsShared{};
  }
  [[nodiscard]] core::Global::Owner owner() const { return owner_; }
  [[nodiscard]] const auto& table() const { return table_; }

 private:
  Meaning visible_in_system(Identifier* name);

  SystemLibrary& system_;
  NameTable& names_;
  core::Global::Owner owner_;
  bool sees_everything_ = false;
  bool sealed_ = false;
  bool shared_ = false;
  LibrarySet system_libraries_ = 0;
  std::unordered_map<Identifier*, Meaning> table_;
  std::deque<GlobalVariable> variables_;
  // Those whose name a macro has taken. Code that uses one sees a later definition of the name.
  std::unordered_map<Identifier*, GlobalVariable*> displaced_;
  std::vector<GlobalVariable*> reimported_;
  std::size_t finished_units_ = 0;
};

}  // namespace mtvm::frontend

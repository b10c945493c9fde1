#pragma once

// What identifiers mean at top level.

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "frontend/core/batch.h"
#include "frontend/scheme/expander/syntax_store.h"
#include "frontend/scheme/reader/name_table.h"

namespace mtvm::frontend {

class Environment;
class SystemLibrary;
struct Keyword;

struct GlobalVariable : core::Global {
  Environment* home = nullptr;
  Identifier* identifier = nullptr;  // Plain.
  bool defined = false;              // Its home defines it, so it does not stand for an import.
  bool assigned = false;             // Some code assigns it.
  std::size_t unit = 0;  // How many Units its home had finished when it was made or last defined.
  std::shared_ptr<SyntaxStore> import_keeper{};  // Of `imported`.

  // The import that it stands for, or else itself.
  [[nodiscard]] const GlobalVariable& original() const {
    return imported != nullptr && !defined ? *static_cast<const GlobalVariable*>(imported) : *this;
  }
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

// A macro that writes a library may put in it the names of the environment where that happens, its
// host. These hold the handles of such environments, for whatever can still use the library.
using Hosts = std::set<std::shared_ptr<const vm::RootCell>>;

// One bit for each of the system's libraries.
using LibrarySet = std::uint64_t;

// Thrown by code that needs an environment of its own.
struct EnvironmentIsShared {};

class Environment {
 public:
  // A library's environment belongs to `store`.
  Environment(SystemLibrary& system, NameTable& names, core::Global::Owner owner,
              SyntaxStore* store = nullptr)
      : system_(system), names_(names), owner_(owner), store_(store) {}

  [[nodiscard]] SyntaxStore* store() const { return store_; }
  // Keeps a macro or a library's variable alive for this environment: in a library for as long as
  // that lasts, and elsewhere for as long as the result does.
  std::shared_ptr<SyntaxStore> keep(const Meaning& meaning);

  // The definition that a plain identifier refers to, wherever it was made.
  Meaning find(Identifier* name);
  // Whether this environment's own code has defined it.
  bool defines(Identifier* name);
  // The variable through which code here refers to the name, which must not be syntax.
  GlobalVariable& variable(Identifier* name, core::Transaction& changes);

  GlobalVariable& define_variable(Identifier* name, core::Transaction& changes);
  // A variable that no plain identifier refers to.
  GlobalVariable& new_variable(Identifier* name, core::Transaction& changes);
  // The same, for good.
  GlobalVariable& add_variable(Identifier* name);
  void define_macro(Identifier* name, const Macro* macro, core::Transaction& changes);
  void import(Identifier* name, Meaning meaning, core::Transaction& changes);
  // Takes time only for the names that have been used.
  void import_system(LibrarySet library, core::Transaction& changes);
  // An import that is assigned becomes the environment's own.
  void note_assignment(GlobalVariable& variable, core::Transaction& changes);

  // Returns the variables of earlier Units that imports have given a new meaning.
  std::vector<core::Global*> finish_unit(core::Transaction& changes);

  // Whether the system's public names are visible without an import.
  void see_everything(bool on) { sees_everything_ = on; }
  // A library is complete: whatever it has not defined by now, it never will.
  void seal() { sealed_ = true; }
  // From now on, it stands for many environments that have the same imports.
  void share() { shared_ = true; }

  // These two are for an environment that a program has made, which is freed when its handle dies.
  void set_keeper(vm::Cell keeper) { keeper_ = keeper; }
  // Comes before each expansion here, since a collection may have moved the handle.
  void note_handle(vm::Value handle) { handle_ = handle; }
  // What a library needs if a macro has written it here.
  Hosts as_host();
  void add_hosts(const Hosts& hosts);
  // For a library that is complete. Its hosts may import it, so it must not hold them itself.
  Hosts take_hosts() { return std::exchange(hosts_, {}); }

  [[nodiscard]] core::Global::Owner owner() const { return owner_; }
  // Those that its code has defined, imported one by one or mentioned, in no order.
  [[nodiscard]] std::vector<Identifier*> names() const;
  // Whether its code mentions the name as a variable, and nothing defines it.
  bool lacks(Identifier* name) { return table_.contains(name) && !is_bound(find(name)); }

 private:
  struct Entry {
    Meaning meaning{};
    // The variable that the name stood for until a macro took it. If the name is defined as a
    // variable again, it is this one, so that older code sees the definition.
    GlobalVariable* displaced = nullptr;
    std::shared_ptr<SyntaxStore> keeper{};  // Of `meaning`.
    bool is_own_macro = false;
  };

  Meaning visible_in_system(Identifier* name);
  void expect_unshared() const;
  // Null unless the name stands for a variable of this environment.
  GlobalVariable* own_variable(Identifier* name);
  void restore_displaced(Identifier* name, core::Transaction& changes);
  Entry& changing(Identifier* name, core::Transaction& changes);

  SystemLibrary& system_;
  NameTable& names_;
  core::Global::Owner owner_;
  SyntaxStore* store_;
  bool sees_everything_ = false;
  bool sealed_ = false;
  bool shared_ = false;
  std::optional<vm::Cell> keeper_;
  std::optional<vm::Value> handle_;
  std::weak_ptr<const vm::RootCell> hold_as_host_;
  Hosts hosts_;  // Those of the libraries that it has imported, apart from itself.
  LibrarySet system_libraries_ = 0;
  KeptNames kept_;
  std::unordered_map<Identifier*, Entry> table_;
  std::deque<GlobalVariable> variables_;
  std::vector<core::Global*> reimported_;
  std::size_t finished_units_ = 0;
};

}  // namespace mtvm::frontend

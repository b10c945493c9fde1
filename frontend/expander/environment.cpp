#include "frontend/expander/environment.h"

#include "frontend/expander/libraries/system_library.h"
#include "frontend/expander/macros/syntax_rules.h"

namespace mtvm::frontend {

Meaning Environment::visible_in_system(Identifier* name) {
  if (owner_ == core::Global::Owner::system) return system_.meaning(name);
  const Meaning exported = system_.exported(name, system_libraries_);
  return is_bound(exported) || !sees_everything_ ? exported : system_.public_meaning(name);
}

Meaning Environment::find(Identifier* name) {
  const auto entry = table_.find(name);
  if (entry == table_.end()) return visible_in_system(name);
  const auto* own = meaning_as<GlobalVariable>(entry->second);
  if (own == nullptr || own->defined || own->home != this) return entry->second;
  return own->imported == nullptr ? Meaning{} : static_cast<GlobalVariable*>(own->imported);
}

bool Environment::defines(Identifier* name) {
  const auto entry = table_.find(name);
  if (entry == table_.end()) return false;
  if (const auto* macro = meaning_as<const Macro>(entry->second)) return macro->environment == this;
  const auto* own = meaning_as<GlobalVariable>(entry->second);
  return own != nullptr && own->home == this && own->defined;
}

GlobalVariable& Environment::variable(Identifier* name) {
  if (sealed_ || owner_ == core::Global::Owner::system) {
    if (auto* original = meaning_as<GlobalVariable>(find(name))) return *original;
  }
  if (const auto entry = table_.find(name); entry != table_.end()) {
    auto* own = meaning_as<GlobalVariable>(entry->second);
    if (own != nullptr && own->home == this) return *own;
  }
  auto* imported = meaning_as<GlobalVariable>(find(name));
  if (imported == nullptr) expect_unshared();  // It may yet be defined.
  GlobalVariable& own = new_variable(name);
  own.imported = imported;
  table_[name] = &own;
  return own;
}

GlobalVariable& Environment::define_variable(Identifier* name) {
  expect_unshared();
  if (const auto earlier = displaced_.extract(name)) table_[name] = earlier.mapped();
  GlobalVariable& own = variable(name);
  own.defined = true;
  return own;
}

GlobalVariable& Environment::new_variable(Identifier* name) {
  GlobalVariable& made =
      variables_.emplace_back(GlobalVariable{{names_.symbol(name), owner_}, this, name->plain});
  made.first_unit = finished_units_;
  return made;
}

void Environment::define_macro(Identifier* name, const Macro* macro) {
  expect_unshared();
  Meaning& meaning = table_[name];
  if (auto* own = meaning_as<GlobalVariable>(meaning); own != nullptr && own->home == this) {
    displaced_[name] = own;
  }
  meaning = macro;
}

void Environment::import(Identifier* name, Meaning meaning) {
  expect_unshared();
  if (const auto entry = table_.find(name); entry != table_.end()) {
    const Meaning before = find(name);
    if (before == meaning) return;
    auto* mentioned = meaning_as<GlobalVariable>(entry->second);
    auto* imported = meaning_as<GlobalVariable>(meaning);
    if (imported != nullptr && mentioned != nullptr && mentioned->home == this &&
        !mentioned->defined) {
      // Earlier code follows the import, unless it is in this Unit and had another in mind.
      const bool is_compiled = mentioned->first_unit < finished_units_;
      if (is_compiled) reimported_.push_back(mentioned);
      if (is_compiled || !is_bound(before)) {
        mentioned->imported = imported;
        return;
      }
    }
  }
  table_[name] = meaning;
}

std::vector<GlobalVariable*> Environment::finish_unit() {
  ++finished_units_;
  return std::exchange(reimported_, {});
}

void Environment::import_system(LibrarySet library) {
  expect_unshared();
  system_libraries_ |= library;
  for (const auto& [name, before] : table_) {
    const Meaning exported = system_.exported(name, library);
    if (is_bound(exported)) import(name, exported);
  }
}

}  // namespace mtvm::frontend

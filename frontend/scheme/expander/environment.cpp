#include "frontend/scheme/expander/environment.h"

#include <fmt/core.h>

#include "frontend/scheme/expander/libraries/system_library.h"
#include "frontend/scheme/expander/macros/syntax_rules.h"
#include "memory/check.h"

namespace mtvm::frontend {

Meaning Environment::visible_in_system(Identifier* name) {
  if (owner_ == core::Global::Owner::system) return system_.meaning(name);
  const Meaning exported = system_.exported(name, system_libraries_);
  return is_bound(exported) || !sees_everything_ ? exported : system_.public_meaning(name);
}

std::shared_ptr<SyntaxStore> Environment::keep(const Meaning& meaning) {
  SyntaxStore* home = nullptr;
  if (const auto* macro = meaning_as<const Macro>(meaning)) home = macro->store;
  if (const auto* variable = meaning_as<GlobalVariable>(meaning)) home = variable->home->store_;
  if (home == nullptr) return nullptr;
  if (store_ == nullptr) return home->shared_from_this();
  store_->depend_on(*home);
  return nullptr;
}

Hosts Environment::as_host() {
  if (!handle_) return hosts_;
  std::shared_ptr<const vm::RootCell> hold = hold_as_host_.lock();
  if (hold == nullptr) {
    hold_as_host_ = hold = std::make_shared<const vm::RootCell>(names_.symbols(), *handle_);
  }
  return {hold};
}

void Environment::add_hosts(const Hosts& hosts) {
  hosts_.insert(hosts.begin(), hosts.end());
  hosts_.erase(hold_as_host_.lock());
}

void Environment::expect_unshared() const {
  if (shared_) throw EnvironmentIsShared{};
}

GlobalVariable* Environment::own_variable(Identifier* name) {
  const auto entry = table_.find(name);
  auto* own = entry != table_.end() ? meaning_as<GlobalVariable>(entry->second.meaning) : nullptr;
  return own != nullptr && own->home == this ? own : nullptr;
}

Meaning Environment::find(Identifier* name) {
  const auto entry = table_.find(name);
  if (entry == table_.end()) return visible_in_system(name);
  const auto* own = meaning_as<GlobalVariable>(entry->second.meaning);
  if (own == nullptr || own->defined || own->home != this) return entry->second.meaning;
  return own->imported == nullptr ? Meaning{} : static_cast<GlobalVariable*>(own->imported);
}

bool Environment::defines(Identifier* name) {
  if (const GlobalVariable* own = own_variable(name)) return own->defined;
  const auto entry = table_.find(name);
  return entry != table_.end() && entry->second.is_own_macro;
}

std::vector<Identifier*> Environment::names() const {
  std::vector<Identifier*> all;
  all.reserve(table_.size());
  for (const auto& [name, entry] : table_) all.push_back(name);
  return all;
}

GlobalVariable& Environment::variable(Identifier* name, core::Transaction& changes) {
  if (sealed_ || owner_ == core::Global::Owner::system) {
    if (auto* original = meaning_as<GlobalVariable>(find(name))) return *original;
  }
  MTVM_VERIFY(owner_ != core::Global::Owner::system,
              fmt::format("the system library defines {}, which it uses", name->text));
  if (GlobalVariable* own = own_variable(name)) return *own;
  auto* imported = meaning_as<GlobalVariable>(find(name));
  if (imported == nullptr) expect_unshared();  // It may yet be defined.
  GlobalVariable& own = new_variable(name, changes);
  own.imported = imported;
  if (imported != nullptr) own.import_keeper = keep(imported);
  changing(name, changes) = {&own};
  return own;
}

void Environment::restore_displaced(Identifier* name, core::Transaction& changes) {
  const auto entry = table_.find(name);
  if (entry == table_.end() || entry->second.displaced == nullptr) return;
  changing(name, changes) = {entry->second.displaced};
}

GlobalVariable& Environment::define_variable(Identifier* name, core::Transaction& changes) {
  expect_unshared();
  restore_displaced(name, changes);
  GlobalVariable& own = changes.change(variable(name, changes));
  own.defined = true;
  own.unit = finished_units_;
  return own;
}

GlobalVariable& Environment::new_variable(Identifier* name, core::Transaction& changes) {
  GlobalVariable& made = add_variable(name);
  changes.on_failure([this] { variables_.pop_back(); });
  return made;
}

GlobalVariable& Environment::add_variable(Identifier* name) {
  kept_.add(name);
  GlobalVariable& made =
      variables_.emplace_back(GlobalVariable{{names_.symbol(name), owner_}, this, name->plain});
  made.unit = finished_units_;
  made.keeper = keeper_;
  return made;
}

void Environment::note_assignment(GlobalVariable& variable, core::Transaction& changes) {
  expect_unshared();
  if (!variable.assigned) changes.change(variable).assigned = true;
  if (variable.imported != nullptr && !variable.defined) changes.change(variable).defined = true;
}

void Environment::define_macro(Identifier* name, const Macro* macro, core::Transaction& changes) {
  expect_unshared();
  GlobalVariable* own = own_variable(name);
  Entry& entry = changing(name, changes);
  entry = {macro, own != nullptr ? own : entry.displaced, keep(macro), true};
}

void Environment::import(Identifier* name, Meaning meaning, core::Transaction& changes) {
  expect_unshared();
  // Importing a name again changes nothing, unless code has assigned it since.
  const GlobalVariable* previous = own_variable(name);
  const bool may_have_changed = previous != nullptr && previous->assigned;
  if (table_.contains(name) && find(name) == meaning && !may_have_changed) return;
  auto* imported = meaning_as<GlobalVariable>(meaning);
  if (imported != nullptr) restore_displaced(name, changes);
  GlobalVariable* own = own_variable(name);
  if (imported == nullptr || own == nullptr) {
    Entry& entry = changing(name, changes);
    entry = {meaning, own != nullptr ? own : entry.displaced, keep(meaning)};
    return;
  }
  // Earlier code follows the import, unless it is in this Unit and had another meaning in mind.
  const bool is_compiled = own->unit < finished_units_;
  if (!is_compiled && is_bound(find(name))) {
    changing(name, changes) = {meaning, nullptr, keep(meaning)};
    return;
  }
  if (is_compiled) {
    changes.on_failure([this] { reimported_.clear(); });
    reimported_.push_back(own);
  }
  changes.change(*own).imported = imported;
  own->import_keeper = keep(meaning);
  own->defined = false;
}

void Environment::import_system(LibrarySet library, core::Transaction& changes) {
  expect_unshared();
  changes.change(system_libraries_) |= library;
  std::vector<Identifier*> replaced = names();
  std::erase_if(replaced,
                [&](Identifier* name) { return !is_bound(system_.exported(name, library)); });
  // The table's order follows addresses, and the code that is compiled must not.
  std::ranges::sort(replaced, {}, &Identifier::text);
  for (Identifier* name : replaced) import(name, system_.exported(name, library), changes);
}

Environment::Entry& Environment::changing(Identifier* name, core::Transaction& changes) {
  kept_.add(name);
  return changes.change(table_, name);
}

std::vector<core::Global*> Environment::finish_unit(core::Transaction& changes) {
  ++changes.change(finished_units_);
  return std::exchange(reimported_, {});
}

}  // namespace mtvm::frontend

#pragma once

// What the expander keeps from one expansion to the next.

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/scheme/expander/expander.h"
#include "frontend/scheme/expander/libraries/system_library.h"
#include "vm/machine.h"

namespace mtvm::frontend {

// Where a name was used while it was unbound.
struct UnboundMention {
  KeptNames name;
  vm::SourcePosition position{};
  std::vector<std::string> locals{};  // The innermost local names there.
};

// A library that the user has written.
struct Library {
  Exports exports;
  Environment* environment = nullptr;
  std::shared_ptr<SyntaxStore> store{};           // Owns the environment.
  std::shared_ptr<const vm::RootCell> has_run{};  // A pair, whose car its body sets to #t at last.
  Hosts hosts{};
};

struct TopLevel {
  TopLevel(vm::Machine& owner, Sources& texts, std::span<const vm::PrimitiveTable> primitives,
           std::vector<std::string> folders)
      : machine(owner),
        sources(texts),
        search_path(std::move(folders)),
        names(owner.symbols()),
        system(owner.heap(), texts, names, primitives) {}

  Environment& new_environment() {
    return environments.emplace_back(system, names, core::Global::Owner::program);
  }
  // Those of programs, and of the libraries that can be imported.
  std::vector<Environment*> all_environments();
  Environment& interaction_environment() {
    if (interaction == nullptr) interaction = &new_environment();
    interaction->see_everything(true);
    return *interaction;
  }
  // Comes before each expansion. Frees the source texts, apart from `in_use`, and the names that
  // earlier expansions read and did not keep.
  void tidy(const Source* in_use);
  // As Expander::expand_next.
  bool expand_next(Script& script, core::Batch& batch);

  vm::Machine& machine;
  Sources& sources;
  std::vector<std::string> search_path;
  NameTable names;
  SystemLibrary system;
  std::list<Environment> environments;  // Those of programs.
  Environment* interaction = nullptr;
  vm::SourcePosition program_start{};
  Sources::Hold program_text;
  std::map<std::string, Library> libraries;  // By written name.
  std::size_t library_changes = 0;
  std::unordered_map<const Identifier*, UnboundMention> unbound_mentions;  // The last of each.
  std::size_t mentions_at_last_review = 0;
  // The last fault that `eval` or `load` raised as an error object, and that object's message.
  std::optional<std::pair<SourceError, std::string>> raised_fault;
  Sources::Hold raised_fault_text;
  // By the position of the definition, which is expanded anew for each name that it defines.
  std::unordered_map<vm::SourcePosition, vm::Value> system_record_types;
};

// Lets `eval` and `load` find the machine's expander and its compiler.
struct TopLevelLink {
  explicit TopLevelLink(vm::Machine& /*machine*/) {}
  TopLevel* top_level = nullptr;
  Compiler* compiler = nullptr;
};

}  // namespace mtvm::frontend

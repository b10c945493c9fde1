#include "frontend/scheme/expander/expander.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "frontend/scheme/expander/core_printer.h"
#include "frontend/scheme/expander/file_search.h"
#include "frontend/scheme/expander/forms/definitions.h"
#include "frontend/scheme/expander/libraries/system_definitions.h"
#include "frontend/scheme/expander/suggestions.h"
#include "frontend/scheme/expander/translator.h"

namespace mtvm::frontend {

Expander::Expander(vm::Machine& machine, Sources& sources, Compiler& compiler,
                   std::span<const vm::PrimitiveTable> primitives,
                   std::vector<std::string> search_path)
    : top_level_(std::make_unique<TopLevel>(machine, sources, primitives, std::move(search_path))) {
  machine.state<TopLevelLink>().top_level = top_level_.get();
  machine.state<TopLevelLink>().compiler = &compiler;
}

Expander::~Expander() = default;

Script Expander::open_program(const Source& source) {
  Environment& environment = top_level_->new_environment();
  environment.see_everything(true);
  top_level_->program_start = source.position(0);
  top_level_->program_text = top_level_->sources.hold(source.position(0));
  return {source.position(0), &environment, true};
}

Script Expander::open_interactive(const Source& source) {
  return {source.position(0), &top_level_->interaction_environment(), false};
}

bool Expander::expand_next(Script& script, core::Batch& batch) {
  return top_level_->expand_next(script, batch);
}

void Expander::forget_unfinished_libraries() {
  vm::Machine& machine = top_level_->machine;
  top_level_->library_changes += std::erase_if(top_level_->libraries, [&](const auto& library) {
    return machine.heap().car(library.second.has_run->get()).is_false();
  });
}

std::string Expander::show_expansion(const Source& source) {
  core::Batch batch;
  Translator translator(*top_level_, batch, top_level_->interaction_environment());
  std::vector<Syntax*> forms = translator.read_all(source, false);
  return forms.empty()
             ? ""
             : print_core(top_level_->machine, translate_body(translator, forms, forms.front()));
}

std::vector<std::string> Expander::defined_names() {
  Environment& environment = top_level_->interaction_environment();
  std::vector<std::string> names;
  for (Identifier* name : environment.names()) {
    if (environment.defines(name)) names.emplace_back(name->text);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> Expander::names_starting_with(std::string_view prefix) {
  return completions(*top_level_, prefix);
}

std::string Expander::advice_for_unbound(std::string_view name) {
  return advice_for(*top_level_, top_level_->names.intern(name));
}

bool Expander::is_unbound_at(std::string_view name, vm::SourcePosition position) {
  Identifier* identifier = top_level_->names.intern(name);
  const auto mention = top_level_->unbound_mentions.find(identifier);
  return mention != top_level_->unbound_mentions.end() && mention->second.position == position &&
         is_missing(*top_level_, identifier);
}

bool Expander::names_syntax(std::string_view name) {
  return is_syntax_somewhere(*top_level_, top_level_->names.intern(name));
}

bool Expander::is_users_variable(std::string_view name) {
  Identifier* identifier = top_level_->names.intern(name);
  return std::ranges::any_of(top_level_->all_environments(), [&](Environment* environment) {
    return environment->defines(identifier) && !is_syntax(environment->find(identifier));
  });
}

const SourceError* Expander::fault_behind(std::string_view message) const {
  const auto& raised = top_level_->raised_fault;
  return raised && raised->second == message ? &raised->first : nullptr;
}

std::vector<std::string> Expander::system_variable_names() {
  std::vector<std::string> names;
  for (const Identifier* name : top_level_->system.names()) {
    if (name->system->kind == SystemName::Kind::variable) names.emplace_back(name->text);
  }
  return names;
}

std::vector<std::string> Expander::system_libraries() {
  return {top_level_->system.libraries().begin(), top_level_->system.libraries().end()};
}

std::vector<std::string> Expander::system_exports(std::string_view library) {
  SystemLibrary& system = top_level_->system;
  std::vector<std::string> names;
  for (const auto& [name, meaning] : system.exports(system.find_library(library))) {
    names.emplace_back(name->text);
  }
  return names;
}

core::Global& Expander::global(std::string_view name) {
  auto* variable =
      meaning_as<GlobalVariable>(top_level_->system.meaning(top_level_->names.intern(name)));
  if (variable == nullptr) {
    throw std::logic_error(fmt::format("the system library does not define {}", name));
  }
  return *variable;
}

void Expander::complete(core::Batch& batch, std::vector<core::Global*> mentioned) {
  add_system_definitions(*top_level_, batch, std::move(mentioned));
}

}  // namespace mtvm::frontend

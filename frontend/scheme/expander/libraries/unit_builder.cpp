#include "frontend/scheme/expander/libraries/unit_builder.h"

#include <fmt/core.h>

#include <unordered_set>

#include "frontend/scheme/expander/libraries/user_libraries.h"
#include "frontend/scheme/expander/macros/syntax_rules.h"

namespace mtvm::frontend {
namespace {

// Calls `visit(identifier, is_assigned)` for each identifier that a template inserts.
template <class Visit>
void for_each_inserted(const Template& node, bool is_assigned, Visit& visit) {
  if (node.kind == Template::Kind::identifier) visit(node.syntax->identifier, is_assigned);
  bool follows_set = false;
  for (const Template* element : node.elements) {
    for_each_inserted(*element, follows_set, visit);
    follows_set = element->syntax->is_named("set!");
  }
  if (node.inner != nullptr) for_each_inserted(*node.inner, false, visit);
}

// Taken for a call, (define (f x) x) would fail with a puzzling complaint about `f` or `x`.
void refuse_missing_syntax(Translator& translator, Syntax* head) {
  if (!head->is_identifier() || is_bound(translator.resolve(head->identifier))) return;
  Identifier* name = head->identifier->plain;
  SystemLibrary& system = translator.top_level().system;
  if (system.exporters(name) != 0 && is_syntax(system.public_meaning(name))) {
    translator.fail(fmt::format("unbound keyword {} (it is exported by {})", name->text,
                                system.home_library(name)),
                    head);
  }
}

}  // namespace

void UnitBuilder::add(Syntax* form) {
  translator_.allowance().renew();
  const std::size_t before = unit_.forms.size();
  scan(form);
  place_steps();
  unit_.statement_sizes.push_back(unit_.forms.size() - before);
}

void UnitBuilder::place_steps() {
  for (const BodyForm& step : std::exchange(steps_, {})) {
    imports_restrict_ = false;
    if (step.is_procedure) procedures_.push_back({step, unit_.forms.size()});
    unit_.forms.push_back(step.is_procedure ? nullptr : translate(step));
  }
}

void UnitBuilder::translate_procedures() {
  for (const auto& [step, index] : std::exchange(procedures_, {})) {
    unit_.forms[index] = translate(step);
  }
}

core::Expression* UnitBuilder::translate(const BodyForm& step) {
  translator_.allowance().renew();
  core::Expression* value = step.translate(translator_);
  if (step.name == nullptr) return value;
  return translator_.make<core::GlobalAssignment>(
      step.form->position, translator_.mention(meaning_as<GlobalVariable>(step.variable)), value,
      true);
}

core::Unit UnitBuilder::finish(bool closed) {
  translate_procedures();
  unit_.reimported = environment_.finish_unit(translator_.changes());
  unit_.closed = closed;
  return std::move(unit_);
}

// Code above the redefinition of one of the user's own names keeps the syntax that it was written
// for.
void UnitBuilder::before_redefining(Identifier* name, bool as_macro) {
  if (environment_.defines(name) &&
      (as_macro || meaning_as<const Macro>(translator_.resolve(name)) != nullptr)) {
    place_steps();
    translate_procedures();
  }
}

void UnitBuilder::bind_alias(Identifier* alias, Meaning meaning) {
  alias->binding =
      translator_.syntax_arena().make<LexicalBinding>(meaning, std::size_t{0}, nullptr);
}

Meaning UnitBuilder::define_variable(Syntax* name) {
  Identifier* identifier = name->identifier;
  if (identifier->renames == nullptr) {
    before_redefining(identifier, false);
    return &environment_.define_variable(identifier, translator_.changes());
  }
  if (identifier->binding == nullptr ||
      meaning_as<GlobalVariable>(identifier->binding->meaning) == nullptr) {
    GlobalVariable& variable = environment_.new_variable(identifier, translator_.changes());
    variable.defined = true;
    bind_alias(identifier, &variable);
  }
  return identifier->binding->meaning;
}

void UnitBuilder::define_macro(Syntax* name, const Macro* macro) {
  imports_restrict_ = false;
  macros_.push_back(macro);
  if (name->identifier->renames != nullptr) {
    bind_alias(name->identifier, macro);
    return;
  }
  before_redefining(name->identifier, true);
  environment_.define_macro(name->identifier, macro, translator_.changes());
}

void UnitBuilder::define_record(const RecordDefinition& record, Syntax* form) {
  add_record(record, form,
             record_values(translator_, record, make_record_type(translator_, record), nullptr));
}

void UnitBuilder::add_other(const Keyword* keyword, Syntax* form) {
  // No library exports these two, so they need no import.
  if (keyword == nullptr && form->is_pair() &&
      (translator_.is_keyword(form->car, "import") ||
       translator_.is_keyword(form->car, "define-library"))) {
    keyword = meaning_as<const Keyword>(
        translator_.top_level().system.meaning(form->car->identifier->plain));
  }
  if (keyword != nullptr && keyword->role == Keyword::Role::import) {
    place_steps();
    const bool is_standard = import_all(translator_, translator_.use(keyword, form).operands);
    if (is_standard && imports_restrict_) environment_.see_everything(false);
  } else if (keyword != nullptr && keyword->role == Keyword::Role::define_library) {
    define_library(translator_, translator_.use(keyword, form).form,
                   translator_.has_applied_users_macro() ? environment_.as_host() : Hosts{});
  } else {
    if (keyword == nullptr && form->is_pair()) refuse_missing_syntax(translator_, form->car);
    steps_.push_back({form});
  }
}

// A template may assign any of the library's variables that it mentions, perhaps through another
// macro. Procedures are left constant, so that calls of them are direct, unless it visibly does so.
void UnitBuilder::allow_assignment_by_macros() {
  translate_procedures();
  std::unordered_set<const core::Global*> procedures;
  for (core::Expression* form : unit_.forms) {
    const auto* definition = core::as<core::GlobalAssignment>(form);
    if (definition != nullptr && definition->value->form == core::Form::lambda) {
      procedures.insert(definition->global);
    }
  }
  auto allow = [&](Identifier* name, bool is_assigned) {
    auto* variable = meaning_as<GlobalVariable>(translator_.resolve(name));
    if (variable != nullptr && variable->home == &environment_ &&
        (is_assigned || !procedures.contains(variable))) {
      variable->may_be_assigned_later = true;
    }
  };
  for (const Macro* macro : macros_) {
    for (const Rule& rule : macro->rules) for_each_inserted(*rule.result, false, allow);
  }
}

}  // namespace mtvm::frontend

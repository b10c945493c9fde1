#include "frontend/scheme/expander/translator.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/scheme/expander/libraries/system_definitions.h"
#include "frontend/scheme/expander/macros/syntax_rules.h"

namespace mtvm::frontend {
namespace {

bool is_system_variable(const core::Global& global, std::string_view name) {
  const GlobalVariable& original = static_cast<const GlobalVariable&>(global).original();
  return original.owner == core::Global::Owner::system && original.identifier->text == name;
}

bool reaches_interaction_environment(const core::Global& global) {
  constexpr std::array<std::string_view, 5> names{"eval", "load", "interaction-environment",
                                                  "system-global-environment",
                                                  "user-initial-environment"};
  return std::any_of(names.begin(), names.end(),
                     [&](std::string_view name) { return is_system_variable(global, name); });
}

}  // namespace

Scope::Scope(Translator& translator)
    : translator_(translator),
      depth_(++translator.depth_),
      bound_before_(translator.bound_.size()) {}

Scope::~Scope() {
  std::vector<Identifier*>& bound = translator_.bound_;
  for (; bound.size() > bound_before_; bound.pop_back()) {
    bound.back()->binding = bound.back()->binding->shadowed;
  }
  --translator_.depth_;
}

bool Scope::binds(const Identifier* name) const {
  return name->binding != nullptr && name->binding->depth == depth_;
}

void Scope::bind(Identifier* name, Meaning meaning) {
  auto* binding = translator_.syntax_arena().make<LexicalBinding>(meaning, depth_, name->binding);
  translator_.bound_.push_back(name);
  name->binding = binding;
}

core::Variable* Scope::bind_variable(Syntax* name) {
  core::Variable* variable = translator_.variable(translator_.identifier(name));
  bind(name->identifier, variable);
  return variable;
}

core::Variable* Scope::bind_distinct_variable(Syntax* name) {
  if (binds(translator_.identifier(name))) {
    translator_.fail(fmt::format("{} is bound twice here", name->identifier->text), name);
  }
  return bind_variable(name);
}

Nesting::Nesting(Translator& translator, const Syntax* where)
    : translator_(translator), level_(translator.nesting_) {
  deepen(where);
}

void Nesting::deepen(const Syntax* where) {
  if (++translator_.nesting_ > max_nesting) {
    translator_.fail(fmt::format("code may be nested at most {} levels deep", max_nesting), where);
  }
  translator_.allowance().spend_nodes(1);
}

Translator::Translator(TopLevel& top_level, core::Batch& batch, Environment& environment)
    : top_level_(top_level),
      batch_(batch),
      environment_(&environment),
      data_(top_level.machine, top_level.names, allowance_) {}

Syntax* Translator::read(SourceCursor& cursor) {
  const std::size_t start = cursor.offset;
  syntax_->keep_text(top_level_.sources.hold(cursor.source->position(0)));
  Syntax* form = read_syntax(cursor, top_level_.machine.heap(), top_level_.names, *syntax_);
  allowance_.grant(cursor.offset - start);
  return form;
}

std::vector<Syntax*> Translator::read_all(const Source& source, bool fold_case) {
  SourceCursor cursor{&source, 0, fold_case};
  std::vector<Syntax*> forms;
  while (Syntax* form = read(cursor)) forms.push_back(form);
  return forms;
}

Translator::Reference Translator::locate(Identifier* name, std::size_t depth) {
  Environment* environment = environment_;
  while (true) {
    const bool is_plain = name->renames == nullptr;
    const LexicalBinding* binding = is_plain && depth == 0 ? nullptr : name->binding;
    while (binding != nullptr && binding->depth > depth) binding = binding->shadowed;
    if (binding != nullptr || is_plain) return {binding, environment};
    allowance_.spend(1);
    depth = name->macro->depth;
    environment = name->macro->environment;
    name = name->renames;
  }
}

Meaning Translator::resolve(Identifier* name, std::size_t depth) {
  const auto [binding, environment] = locate(name, depth);
  return binding != nullptr ? binding->meaning : environment->find(name->plain);
}

bool Translator::same_meaning(Identifier* left, Identifier* right) {
  const Meaning left_meaning = resolve(left);
  const Meaning right_meaning = resolve(right);
  if (is_bound(left_meaning) && is_bound(right_meaning)) return left_meaning == right_meaning;
  return left->plain == right->plain && locate(left, depth_).binding == nullptr &&
         locate(right, depth_).binding == nullptr;
}

bool Translator::is_keyword(Syntax* syntax, std::string_view name, std::size_t depth) {
  if (!syntax->is_identifier()) return false;
  const Meaning meaning = resolve(syntax->identifier, depth);
  const auto* keyword = meaning_as<const Keyword>(meaning);
  return keyword != nullptr ? keyword->name == name : !is_bound(meaning) && syntax->is_named(name);
}

const Keyword* Translator::expand_head(Syntax*& form) {
  while (form->is_pair() && form->car->is_identifier()) {
    allowance_.reach(form->position);
    const Meaning meaning = resolve(form->car->identifier);
    const auto* macro = meaning_as<const Macro>(meaning);
    if (macro == nullptr) return meaning_as<const Keyword>(meaning);
    top_level_.machine.check_interrupt();
    if (macro->store != nullptr) {
      syntax_->depend_on(*macro->store);
      has_applied_users_macro_ = true;
    }
    form = apply_macro(*macro, form, *this);
  }
  return nullptr;
}

const Macro* Translator::transformer(Syntax* rules, std::size_t depth) {
  const Keyword* keyword = expand_head(rules);
  if (keyword != nullptr && keyword->name == "syntax-rules") {
    const auto means = [&](Syntax* syntax, std::string_view name) {
      return is_keyword(syntax, name, depth);
    };
    Macro* macro =
        compile_macro(rules, *environment_, depth, means, top_level_.machine.symbols(), *syntax_);
    macro->store = syntax_.get();
    return macro;
  }
  wrong("(syntax-rules (literal ...) (pattern template) ...)", rules);
}

core::Expression* Translator::expression(Syntax* form) {
  const Nesting nesting(*this, form);
  if (const Keyword* keyword = expand_head(form)) {
    switch (keyword->role) {
      case Keyword::Role::expression: return keyword->translate(*this, use(keyword, form));
      case Keyword::Role::splice:
        return sequence(keyword->splice(*this, use(keyword, form)), form->position);
      case Keyword::Role::auxiliary: fail(fmt::format("{} is out of place", keyword->name), form);
      default:
        fail(fmt::format("expected an expression, got {}, which belongs at top level{}",
                         data_.show(form),
                         keyword->role < Keyword::Role::define_library ? " or in a body" : ""),
             form);
    }
  }
  if (form->is_pair()) return call(form);
  if (form->is_null()) fail("expected an expression, got (); the empty list is written '()", form);
  if (!form->is_identifier()) return quotation(form);

  const Meaning meaning = variable_named(form);
  if (auto* local = meaning_as<core::Variable>(meaning)) {
    return make<core::LocalReference>(form->position, local);
  }
  auto* global = meaning_as<GlobalVariable>(meaning);
  reflective_ = reflective_ || reaches_interaction_environment(*global);
  return make<core::GlobalReference>(form->position, mention(global));
}

Meaning Translator::variable_named(Syntax* name) {
  const auto [binding, environment] = locate(identifier(name), depth_);
  Identifier* plain = name->identifier->plain;
  const Meaning meaning = binding != nullptr ? binding->meaning : environment->find(plain);
  if (is_syntax(meaning)) {
    fail(fmt::format("expected a variable, got the syntactic keyword {}", plain->text), name);
  }
  if (!is_bound(meaning)) note_unbound(name);
  return binding != nullptr ? meaning : &environment->variable(plain, changes());
}

void Translator::note_unbound(const Syntax* name) {
  constexpr std::size_t most = 32;
  ++doubtful_forms_;
  UnboundMention& mention = top_level_.unbound_mentions[name->identifier->plain];
  mention.name.add(name->identifier);
  mention.position = name->position;
  mention.locals.clear();
  for (const Identifier* local : std::span{bound_}.last(std::min(bound_.size(), most))) {
    if (local->renames == nullptr) mention.locals.emplace_back(local->text);
  }
}

core::Expression* Translator::call(Syntax* form) {
  const std::span<Syntax*> parts = elements(form, "a procedure and a list of arguments");
  const bool was_reflective = reflective_;
  core::Expression* procedure = expression(parts.front());
  const auto* reference = core::as<core::GlobalReference>(procedure);
  if (reference == nullptr) {
    ++doubtful_forms_;
  } else if (!static_cast<const GlobalVariable*>(reference->global)->original().defined) {
    return call_of_unbound(form, procedure, parts.subspan(1));
  } else if (parts.size() == 3 && is_system_variable(*reference->global, "eval")) {
    // Only here is it plain that `eval` is given an environment.
    reflective_ = was_reflective;
  }
  return make<core::Call>(form->position, procedure, arguments(parts.subspan(1)));
}

// The operator may be a procedure that is yet to be defined, or syntax that is unknown here, as in
// (defun f (x) x). Then the operands are no expressions, and their faults would hide the cause.
core::Expression* Translator::call_of_unbound(Syntax* form, core::Expression* procedure,
                                              std::span<Syntax*> operands) {
  // Outside every scope, the call runs before anything can define its operator.
  const bool is_hopeless = depth_ == 0;
  const std::size_t doubtful_before = doubtful_forms_;
  try {
    const std::span<core::Expression*> values = arguments(operands);
    // The check costs an instruction, so a plain call of a procedure further down goes without.
    return make<core::Call>(form->position, procedure, values,
                            is_hopeless || doubtful_forms_ != doubtful_before);
  } catch (const SourceError&) {
    if (!is_hopeless || !form->car->is_identifier()) throw;
    fail(fmt::format("unbound variable: {}", form->car->identifier->text), form->car);
  }
}

std::span<core::Expression*> Translator::arguments(std::span<Syntax*> operands) {
  const std::span<core::Expression*> values = arena().array<core::Expression*>(operands.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = expression(operands[index]);
  }
  return values;
}

core::Expression* Translator::value_for(Syntax* name, Syntax* form) {
  core::Expression* value = expression(form);
  auto* procedure = core::as<core::Lambda>(value);
  if (procedure != nullptr && procedure->name.is_false() && name->is_identifier()) {
    procedure->name = symbol(name);
  }
  return value;
}

core::Expression* Translator::sequence(std::span<Syntax*> forms, vm::SourcePosition position) {
  if (forms.empty()) return unspecified();
  if (forms.size() == 1) return expression(forms.front());
  std::vector<core::Expression*> expressions;
  expressions.reserve(forms.size());
  for (Syntax* form : forms) expressions.push_back(expression(form));
  return make<core::Sequence>(position, arena().copy(expressions));
}

core::Expression* Translator::assignment(Syntax* name, Syntax* value, vm::SourcePosition position) {
  const Meaning meaning = variable_named(name);
  if (auto* local = meaning_as<core::Variable>(meaning)) {
    local->assigned = true;
    return make<core::LocalAssignment>(position, local, value_for(name, value));
  }
  auto* global = meaning_as<GlobalVariable>(meaning);
  const bool from_outside = global->home != environment_;
  if (from_outside && global->owner != core::Global::Owner::program &&
      !global->may_be_assigned_later) {
    fail(fmt::format("{} belongs to another library, which treats it as a constant",
                     name->identifier->text),
         name);
  }
  global->home->note_assignment(*global, changes());
  return make<core::GlobalAssignment>(position, mention(global), value_for(name, value), false);
}

core::Expression* Translator::quotation(Syntax* datum) {
  return constant(data_.to_value(datum), datum->position);
}

core::Expression* Translator::constant(vm::Value value, vm::SourcePosition position) {
  return make<core::Constant>(position, value);
}

core::Expression* Translator::lambda(vm::Value name, core::Clause clause,
                                     vm::SourcePosition position) {
  return make<core::Lambda>(position, name, arena().list({clause}));
}

core::Expression* Translator::call_system(std::string_view name,
                                          std::span<core::Expression*> arguments,
                                          vm::SourcePosition position) {
  GlobalVariable& procedure =
      top_level_.system.environment().variable(top_level_.names.intern(name), changes());
  return make<core::Call>(position, make<core::GlobalReference>(position, mention(&procedure)),
                          arguments);
}

core::Expression* Translator::call_system(std::string_view name,
                                          std::initializer_list<core::Expression*> arguments,
                                          vm::SourcePosition position) {
  return call_system(name, arena().list(arguments), position);
}

core::Variable* Translator::variable(Identifier* name) {
  return arena().make<core::Variable>(top_level_.names.symbol(name));
}

core::Variable* Translator::temporary(std::string_view name) {
  return variable(top_level_.names.intern(name));
}

Use Translator::use(const Keyword* keyword, Syntax* form) {
  const std::span<Syntax*> operands = elements(form, keyword->usage).subspan(1);
  if (operands.size() < keyword->min_operands || operands.size() > keyword->max_operands) {
    wrong_use(keyword, form);
  }
  return {keyword, form, operands};
}

std::span<Syntax*> Translator::elements(Syntax* list, std::string_view expected, std::size_t min,
                                        std::size_t max) {
  std::size_t length = 0;
  Syntax* rest = list;
  for (; rest->is_pair(); rest = rest->cdr, ++length) allowance_.spend(Allowance::cost_of_node / 4);
  if (!rest->is_null() || length < min || length > max) wrong(expected, list);
  const std::span<Syntax*> result = syntax_->array<Syntax*>(length);
  for (Syntax*& element : result) {
    element = list->car;
    list = list->cdr;
  }
  return result;
}

Identifier* Translator::identifier(Syntax* syntax) {
  if (!syntax->is_identifier()) wrong("an identifier", syntax);
  return syntax->identifier;
}

void Translator::wrong(std::string_view expected, Syntax* got) {
  fail(fmt::format("expected {}, got {}", expected, data_.show(got)), got);
}

void Translator::wrong_use(const Keyword* keyword, Syntax* form) { wrong(keyword->usage, form); }

void Translator::fail(const std::string& message, const Syntax* where) const {
  const Source* source = top_level_.sources.find(where->position);
  throw SourceError(
      message, source != nullptr && !source->is_system ? where->position : allowance_.position());
}

void Translator::keep_for_batch(SyntaxStore& store) {
  core::Keepers& keepers = batch_.keepers;
  if (std::ranges::none_of(keepers, [&](const auto& kept) { return kept.get() == &store; })) {
    keepers.push_back(store.shared_from_this());
  }
}

GlobalVariable* Translator::mention(GlobalVariable* global) {
  mentioned_.push_back(global);
  if (SyntaxStore* store = global->home->store()) keep_for_batch(*store);
  return global;
}

Environment& Translator::new_library_environment() {
  const auto environment = std::make_shared<Environment>(
      top_level_.system, top_level_.names, core::Global::Owner::library, syntax_.get());
  syntax_->adopt(environment);
  keep_for_batch(*syntax_);  // Undoing the batch's changes touches the environment.
  return *environment;
}

void Translator::add_library(const std::string& name, Exports exports, core::Unit unit) {
  const vm::Value no = vm::Value::boolean(false);
  const vm::Value has_run = top_level_.machine.heap().cons(no, no);
  unit.forms.push_back(
      call_system("set-car!", {constant(has_run), constant(vm::Value::boolean(true))}, {}));
  for (const auto& [exported, meaning] : exports) {
    syntax_->keep(exported);
    environment_->keep(meaning);
  }
  Library library{std::move(exports), environment_, syntax_,
                  std::make_shared<const vm::RootCell>(top_level_.machine.symbols(), has_run),
                  environment_->take_hosts()};
  ++top_level_.library_changes;
  changes().change(top_level_.libraries, name) = std::move(library);
  batch_.units.push_back(std::move(unit));
}

void Translator::finish(core::Unit last) {
  batch_.units.push_back(std::move(last));
  add_system_definitions(top_level_, batch_, std::move(mentioned_));
}

}  // namespace mtvm::frontend

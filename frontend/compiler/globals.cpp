#include "frontend/compiler/globals.h"

namespace mtvm::frontend {

using core::as;
using core::Expression;
using core::Global;

// What one unit does with a global.
struct Globals::Use {
  Global* global;
  core::GlobalAssignment* definition = nullptr;
  unsigned definitions = 0;
  bool is_assigned = false;
  bool is_prompt = false;  // Nothing that could fail or load code runs before its definition.
  bool is_reached = false;
  bool is_read_early = false;
  // What its definition's lambdas mention, which matters once code that runs can reach them.
  std::vector<Use*> mentions{};
};

// Goes through the forms in order, keeping track of the globals that could have been read so far.
class Globals::Survey {
 public:
  explicit Survey(const core::Unit& unit) {
    for (Expression* form : unit.forms) add_form(form);
  }
  std::deque<Use>& uses() { return uses_; }

 private:
  Use& use_of(Global* global) {
    auto [entry, is_new] = index_.try_emplace(global);
    if (is_new) entry->second = &uses_.emplace_back(Use{global});
    return *entry->second;
  }

  void add_form(Expression* form) {
    auto* definition = as<core::GlobalAssignment>(form);
    if (definition != nullptr && !definition->is_definition) definition = nullptr;
    Expression* value = definition != nullptr ? definition->value : form;
    latent_.clear();
    may_leak_ = false;
    scan(value, false);
    all_prompt_ = all_prompt_ && (value->form == core::Form::lambda || is_trivial(value));
    if (definition == nullptr) {
      reach(latent_);
      return;
    }

    Use& use = use_of(definition->global);
    if (may_leak_) reach(latent_);
    if (use.definitions++ == 0) use.is_read_early = use.is_reached;
    if (use.is_reached) {
      reach(latent_);
    } else {
      use.mentions.insert(use.mentions.end(), latent_.begin(), latent_.end());
    }
    use.definition = definition;
    use.is_prompt = all_prompt_;
  }

  void scan(Expression* expression, bool inside_lambda) {
    Use* mentioned = nullptr;
    if (auto* reference = as<core::GlobalReference>(expression)) {
      mentioned = &use_of(reference->global);
    } else if (auto* assignment = as<core::GlobalAssignment>(expression)) {
      mentioned = &use_of(assignment->global);
      mentioned->is_assigned = true;
      may_leak_ = may_leak_ || !inside_lambda;
    } else if (auto* call = as<core::Call>(expression); call != nullptr && !inside_lambda) {
      may_leak_ = may_leak_ || !calls_plain_primitive(*call);
    }
    if (mentioned != nullptr) {
      latent_.push_back(mentioned);
      // Reading a procedure does not run it, but the variable has to have a value.
      if (!inside_lambda && mentioned->definitions == 0) reach({mentioned});
    }
    inside_lambda = inside_lambda || expression->form == core::Form::lambda;
    for_each_child(expression, [&](Expression* child) { scan(child, inside_lambda); });
  }

  bool calls_plain_primitive(const core::Call& call) {
    auto* reference = as<core::GlobalReference>(call.procedure);
    if (reference == nullptr) return false;
    const Use& use = use_of(reference->global);
    const Global* global = use.global->imported != nullptr ? use.global->imported : use.global;
    return use.definitions == 0 && !use.is_assigned && global->primitive != nullptr &&
           global->primitive->effect != vm::Effect::machine &&
           !global->primitive->name.ends_with('!');
  }

  static void reach(std::vector<Use*> pending) {
    while (!pending.empty()) {
      Use* use = pending.back();
      pending.pop_back();
      use->is_reached = true;
      pending.insert(pending.end(), use->mentions.begin(), use->mentions.end());
      use->mentions.clear();
    }
  }

  std::deque<Use> uses_;  // In order of first mention, so that compilation is repeatable.
  std::unordered_map<const Global*, Use*> index_;
  std::vector<Use*> latent_;
  // The form may run what it mentions, or put it where other code will find it.
  bool may_leak_ = false;
  bool all_prompt_ = true;
};

vm::Cell Globals::cell(const Global* global) {
  std::optional<vm::Cell>& known = facts(global).cell;
  if (!known) known = machine_.symbols().add_cell(vm::Value::unbound());
  return *known;
}

StaticProcedure* Globals::procedure_of(const vm::Primitive& primitive) {
  StaticProcedure*& procedure = primitives_[&primitive];
  if (procedure == nullptr) {
    procedure = add_procedure(
        {.primitive = &primitive, .stage = StaticProcedure::Stage::simplified, .is_system = true});
  }
  return procedure;
}

void Globals::retract(GlobalFacts& known) {
  if (known.premise != nullptr) {
    known.premise->holds = false;
    for (const vm::PatchSite& site : known.premise->sites) loader_.patch(site);
    known.premise->sites = {};
  }
  known.alias = nullptr;
  known.value = nullptr;
  known.premise = nullptr;
}

std::vector<StaticProcedure*> Globals::classify(core::Unit& unit, NodeMaker& nodes) {
  std::vector<StaticProcedure*> library_procedures;
  Survey survey{unit};
  std::vector<Expression*> forms;
  for (const Use& use : survey.uses()) {
    Global* global = use.global;
    if (global->owner == Global::Owner::system) continue;
    GlobalFacts& known = facts(global);
    const bool is_written = use.definitions > 0 || use.is_assigned;
    const bool was_in_use = std::exchange(known.is_seen, true);
    // An import may have given it a meaning, or another, since it was last mentioned.
    const bool stands_for_import = global->imported != nullptr && !known.is_written;
    if (!is_written) {
      if (stands_for_import && known.alias != global->imported) {
        retract(known);
        known.alias = global->imported;
        if (!unit.closed) known.premise = &premises_.emplace_back();
        // For earlier code, which reads the cell.
        if (was_in_use) forms.push_back(copy_of_import(global, nodes));
      }
      continue;
    }

    // A session goes on after an error that keeps a definition from running.
    const bool may_stay_undefined = use.definitions == 0 || (!unit.closed && !use.is_prompt);
    const bool needs_import =
        stands_for_import && (was_in_use || use.is_read_early || may_stay_undefined);
    if (needs_import) forms.push_back(copy_of_import(global, nodes));
    retract(known);
    known.is_written = true;
    const bool had_value = needs_import || was_in_use;
    if (use.is_assigned || use.definitions > 1 || (had_value && use.is_read_early)) {
      known.is_volatile = true;
    }
    if (!known.is_volatile) classify_definition(use, unit.closed, nodes);
    if (global->owner == Global::Owner::library && known.value != nullptr) {
      library_procedures.push_back(as<core::ProcedureReference>(known.value)->procedure);
    }
  }

  for (Expression* form : unit.forms) {
    auto* definition = as<core::GlobalAssignment>(form);
    const bool is_needless = unit.closed && definition != nullptr &&
                             definition->value->form == core::Form::procedure_reference &&
                             !facts(definition->global).may_be_read_early;
    forms.push_back(is_needless ? nodes.constant(vm::Value::unspecified()) : form);
  }
  unit.forms = std::move(forms);
  return library_procedures;
}

Expression* Globals::copy_of_import(Global* global, NodeMaker& nodes) {
  return nodes.make<core::GlobalAssignment>(
      global, nodes.make<core::GlobalReference>(global->imported), true);
}

// For a global that the unit defines once and nothing assigns.
void Globals::classify_definition(const Use& use, bool closed, NodeMaker& nodes) {
  GlobalFacts& known = facts(use.global);
  known.is_constant = closed;
  known.may_be_read_early = use.is_read_early;
  if (!closed && !use.is_prompt) {
    // It may run after a definition that is compiled later, or never.
    known.is_volatile = true;
    return;
  }
  if (auto* lambda = as<core::Lambda>(use.definition->value)) {
    known.value = nodes.make<core::ProcedureReference>(add_procedure({.lambda = lambda}));
    use.definition->value = known.value;
    if (!closed) known.premise = &premises_.emplace_back();
  }
}

}  // namespace mtvm::frontend

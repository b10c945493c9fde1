#include "frontend/compiler/survey.h"

#include <unordered_map>

#include "frontend/compiler/nodes.h"

namespace mtvm::frontend {
namespace {

using core::Global;

// Goes through the forms in order, keeping track of the globals that could have been read so far.
class Survey {
 public:
  explicit Survey(const core::Unit& unit) {
    for (Expression* form : unit.forms) add_form(form);
  }
  std::deque<GlobalUse> take_uses() { return std::move(uses_); }

 private:
  GlobalUse& use_of(Global* global) {
    auto [entry, is_new] = index_.try_emplace(global);
    if (is_new) entry->second = &uses_.emplace_back(GlobalUse{global});
    return *entry->second;
  }

  void add_form(Expression* form) {
    auto* definition = as<core::GlobalAssignment>(form);
    if (definition != nullptr && !definition->is_definition) definition = nullptr;
    Expression* value = definition != nullptr ? definition->value : form;
    latent_.clear();
    may_leak_ = false;
    scan(value, false);
    all_prompt_ = all_prompt_ && (value->form == Form::lambda || is_trivial(value));
    if (definition == nullptr) {
      reach(latent_);
      return;
    }

    GlobalUse& use = use_of(definition->global);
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
    GlobalUse* mentioned = nullptr;
    if (auto* reference = as<core::GlobalReference>(expression)) {
      mentioned = &use_of(reference->global);
    } else if (auto* assignment = as<core::GlobalAssignment>(expression)) {
      mentioned = &use_of(assignment->global);
      mentioned->is_assigned = true;
      mentioned->is_assigned_by_procedure |= inside_lambda;
      may_leak_ = may_leak_ || !inside_lambda;
    } else if (auto* call = as<core::Call>(expression); call != nullptr && !inside_lambda) {
      may_leak_ = may_leak_ || !calls_plain_primitive(*call);
    }
    if (mentioned != nullptr) {
      latent_.push_back(mentioned);
      // Reading a procedure does not run it, but the variable has to have a value.
      if (!inside_lambda && mentioned->definitions == 0) reach({mentioned});
    }
    inside_lambda = inside_lambda || expression->form == Form::lambda;
    for_each_child(expression, [&](Expression* child) { scan(child, inside_lambda); });
  }

  bool calls_plain_primitive(const core::Call& call) {
    auto* reference = as<core::GlobalReference>(call.procedure);
    if (reference == nullptr) return false;
    const GlobalUse& use = use_of(reference->global);
    const Global* global = use.global->imported != nullptr ? use.global->imported : use.global;
    return use.definitions == 0 && !use.is_assigned && global->primitive != nullptr &&
           global->primitive->effect != vm::Effect::machine &&
           global->primitive->effect != vm::Effect::mutates;
  }

  // Notes that running code may get to these globals, and so to all that their lambdas mention.
  static void reach(std::vector<GlobalUse*> pending) {
    while (!pending.empty()) {
      GlobalUse* use = pending.back();
      pending.pop_back();
      use->is_reached = true;
      pending.insert(pending.end(), use->mentions.begin(), use->mentions.end());
      use->mentions.clear();
    }
  }

  std::deque<GlobalUse> uses_;
  std::unordered_map<const Global*, GlobalUse*> index_;
  std::vector<GlobalUse*> latent_;  // What the present form mentions, inside lambdas or not.
  // The form may run what it mentions, or put it where other code will find it.
  bool may_leak_ = false;
  bool all_prompt_ = true;  // Every form so far only makes a lambda or has a trivial value.
};

}  // namespace

std::deque<GlobalUse> survey_globals(const core::Unit& unit) { return Survey{unit}.take_uses(); }

}  // namespace mtvm::frontend

#include "frontend/compiler/globals.h"

namespace mtvm::frontend {

using core::Global;
using core::GlobalFacts;

const GlobalFacts& facts_of(Global* global) {
  if (global->facts == nullptr) global->facts = std::make_shared<GlobalFacts>();
  return *global->facts;
}

GlobalFacts& changing_facts(Global* global, core::Transaction& changes) {
  changes.on_failure([global, was_written = global->is_written, before = facts_of(global)] {
    global->is_written = was_written;
    *global->facts = before;
  });
  return *global->facts;
}

bool holds(const Assumption& assumption) {
  return facts_of(assumption.global).version == assumption.version;
}

namespace {

class Classifier {
 public:
  Classifier(core::Unit& unit, ObjectBuilder& builder, core::Batch& batch)
      : unit_(unit),
        is_library_(&unit != &batch.units.back()),
        builder_(builder),
        nodes_(builder.nodes()),
        keepers_(batch.keepers),
        changes_(batch.changes) {}

  std::vector<StaticProcedure*> run() {
    for (Global* global : unit_.reimported) reimport(global);
    // A unit that only imports has no value.
    if (!forms_.empty()) forms_.push_back(nodes_.constant(vm::Value::unspecified()));

    for (const GlobalUse& use : survey_globals(unit_)) {
      if (use.global->owner == Global::Owner::system) continue;
      use.is_written() ? classify_writing(use) : classify_reading(use.global);
    }

    for (Expression* form : unit_.forms) {
      auto* definition = as<core::GlobalAssignment>(form);
      const bool is_needless = unit_.closed && definition != nullptr &&
                               referenced_procedure(definition->value) != nullptr &&
                               !facts_of(definition->global).may_be_read_early;
      forms_.push_back(is_needless ? nodes_.constant(vm::Value::unspecified()) : form);
    }
    unit_.forms = std::move(forms_);
    return std::move(library_procedures_);
  }

 private:
  // Forgets the global's value, and has the loader patch the code that assumed it. Returns the
  // facts, to be changed further.
  GlobalFacts& retract(Global* global) {
    GlobalFacts& known = changing_facts(global, changes_);
    if (std::exchange(known.is_assumed, false)) {
      ++known.version;
      if (known.cell) builder_.object().retracted.push_back(builder_.cell_of(global));
    }
    known.alias = nullptr;
    known.value = nullptr;
    known.module = nullptr;
    known.keepers.clear();
    return known;
  }

  // Gives the import's value to code that reads the global's own cell.
  void supply_import(Global* global) {
    Global* imported = global->imported;
    if (imported->owner == Global::Owner::library && !facts_of(imported).is_constant) {
      // A copy would miss the library's later assignments.
      builder_.object().forwarded.push_back({builder_.cell_of(global), builder_.cell_of(imported)});
    } else {
      forms_.push_back(nodes_.make<core::GlobalAssignment>(
          global, nodes_.make<core::GlobalReference>(imported), true));
    }
  }

  void reimport(Global* global) {
    GlobalFacts& known = retract(global);
    supply_import(global);  // Older code has been patched to read the cell.
    // If older code may still assign it, it stays a variable of its own that starts as the import.
    if (known.is_assigned_by_procedure) return;
    global->is_written = known.may_be_read_early = false;
    known.alias = global->imported;
    known.is_assumed = true;
  }

  void classify_reading(Global* global) {
    const GlobalFacts& before = facts_of(global);
    if (global->is_written || before.alias == global->imported) {
      if (!before.is_seen) changing_facts(global, changes_).is_seen = true;
      return;
    }
    GlobalFacts& known = retract(global);
    known.alias = global->imported;
    // A macro can put a program's name into a library, and the program may import that name anew.
    known.is_assumed = !unit_.closed || (is_library_ && global->owner == Global::Owner::program);
    if (std::exchange(known.is_seen, true)) supply_import(global);
  }

  void classify_writing(const GlobalUse& use) {
    Global* global = use.global;
    GlobalFacts& known = retract(global);
    const bool stood_for_import = global->imported != nullptr && !global->is_written;
    // A session goes on after an error that keeps a definition from running.
    const bool may_stay_undefined = use.definitions == 0 || (!unit_.closed && !use.is_prompt);
    const bool needs_import =
        stood_for_import && (known.is_seen || use.is_read_early || may_stay_undefined);
    const bool had_value = needs_import || known.is_seen;
    if (needs_import) supply_import(global);
    global->is_written = known.is_seen = true;
    known.is_assigned_by_procedure |= use.is_assigned_by_procedure;
    known.is_volatile |= use.is_assigned || global->may_be_assigned_later || use.definitions > 1 ||
                         (had_value && use.is_read_early);
    if (!known.is_volatile) classify_definition(use, known);
  }

  // For a global that the unit defines once and nothing assigns.
  void classify_definition(const GlobalUse& use, GlobalFacts& known) {
    known.is_constant = unit_.closed;
    known.may_be_read_early = use.is_read_early;
    if (!unit_.closed && !use.is_prompt) {
      // It may run after a definition that is compiled later, or never.
      known.is_volatile = true;
      return;
    }
    auto* lambda = as<core::Lambda>(use.definition->value);
    if (lambda != nullptr || unit_.closed) known.module = builder_.module();
    builder_.object().is_shared |= unit_.closed;
    if (lambda == nullptr) return;
    known.is_assumed = !unit_.closed;
    if (known.is_assumed) builder_.object().defined.push_back(builder_.cell_of(use.global));
    known.value = builder_.add_procedure({.lambda = lambda, .is_assumed = known.is_assumed});
    use.definition->value = known.value;
    if (use.global->owner == Global::Owner::library) {
      library_procedures_.push_back(referenced_procedure(known.value));
    } else {
      // The lambda may mention libraries' globals, which must last as long as it does. A library's
      // own procedure needs no keepers: the library holds its imports, and would never be freed if
      // it held itself.
      known.keepers = keepers_;
    }
  }

  core::Unit& unit_;
  bool is_library_;
  ObjectBuilder& builder_;
  NodeMaker& nodes_;
  const core::Keepers& keepers_;
  core::Transaction& changes_;
  std::vector<Expression*> forms_;
  std::vector<StaticProcedure*> library_procedures_;
};

}  // namespace

std::vector<StaticProcedure*> classify_globals(core::Unit& unit, ObjectBuilder& builder,
                                               core::Batch& batch) {
  return Classifier{unit, builder, batch}.run();
}

}  // namespace mtvm::frontend

#include "frontend/compiler/object_builder.h"

#include <algorithm>

#include "frontend/compiler/globals.h"
#include "memory/check.h"

namespace mtvm::frontend {

using CellKind = vm::CellUse::Kind;

Expression* ObjectBuilder::add_procedure(StaticProcedure procedure) {
  procedure.home = module_.get();
  return nodes_.make<ProcedureReference>(nodes_.arena().make<StaticProcedure>(procedure));
}

Expression* ObjectBuilder::constant(vm::Value value) {
  if (!value.is_pointer()) return nodes_.constant(mention(value));
  return nodes_.make<Literal>(module_.get(), object_.add_cell({CellKind::literal, value}));
}

Literal* ObjectBuilder::own(Literal& literal) {
  return literal.module == module_.get() ? &literal : as<Literal>(constant(value_of(literal)));
}

vm::Value ObjectBuilder::value_of(const Literal& literal) {
  return literal.module == module_.get()
             ? object_.cells[static_cast<std::size_t>(literal.cell)].value
             : machine_.symbols().load(literal.module->placement.cell(literal.cell));
}

vm::Value ObjectBuilder::mention(vm::Value value) {
  if (!value.is_symbol() && !value.is_record_type()) return value;
  // Inlining repeats a few names many times over.
  const std::span recent =
      std::span{object_.mentions}.last(std::min<std::size_t>(object_.mentions.size(), 8));
  if (std::ranges::find(recent, value) == recent.end()) object_.mentions.push_back(value);
  return value;
}

CodeLabels ObjectBuilder::new_labels(const core::Lambda& lambda) {
  const CodeLabels labels{new_label()};
  for (std::size_t clause = 0; clause < lambda.clauses.size(); ++clause) new_label();
  return labels;
}

// Returns a procedure that is about to get its code or its closure from this object. If it is older
// than the object, later compilations will come here for those.
StaticProcedure& ObjectBuilder::completing(StaticProcedure& procedure) {
  if (procedure.home == module_.get() && procedure.primitive == nullptr) return procedure;
  MTVM_CHECK(!procedure.is_assumed, "a definition gives its procedure both code and a closure");
  if (procedure.is_system) {
    object_.is_lasting = true;
  } else {
    Module& home = *procedure.home;
    home.completions.push_back(module_);
    object_.is_shared = true;
    changes_.on_failure([&home] { home.completions.pop_back(); });
    // The code will hold symbols that only the home's object lists.
    object_.needs.push_back(home.placement.routines.front().start);
  }
  return changes_.change(procedure);
}

CodeLabels ObjectBuilder::labels_of(StaticProcedure& procedure) {
  if (procedure.entry.module == nullptr) {
    if (completing(procedure).primitive != nullptr) wrap_primitive(procedure);
    procedure.entry = {module_.get(), new_labels(*procedure.lambda).entry};
    without_code_.push_back(&procedure);
  }
  const CodeLabels labels{procedure.entry.id};
  if (procedure.entry.module == module_.get()) return labels;

  CodeLabels& imported = imported_labels_[&procedure];
  if (imported.entry == vm::Label::none) {
    const vm::Placement& older = procedure.entry.module->placement;
    imported.entry = object_.add_label(older.address(labels.entry));
    for (std::size_t clause = 0; clause < procedure.lambda->clauses.size(); ++clause) {
      object_.add_label(older.address(labels.body(clause)));
    }
    if (!procedure.is_assumed) object_.needs.push_back(older.address(labels.entry));
  }
  return imported;
}

// As a value, a primitive has a clause for its commonest number of arguments, which can then use
// the primitive's instruction. Other calls go to its function.
void ObjectBuilder::wrap_primitive(StaticProcedure& procedure) {
  const vm::Primitive& primitive = *procedure.primitive;
  core::Arena& arena = nodes_.arena();
  const auto* provenance = arena.make<Provenance>(Provenance{.primitive = &primitive});
  std::vector<core::Clause> clauses;
  for (const std::size_t count : {2, 1, 3}) {
    if (!primitive.accepts(count) || primitive.effect == vm::Effect::machine) continue;
    std::vector<Variable*> parameters(count);
    std::vector<Expression*> arguments;
    for (Variable*& parameter : parameters) {
      parameter = nodes_.temporary();
      arguments.push_back(nodes_.reference(parameter));
    }
    clauses.push_back(
        {arena.copy(parameters), false,
         nodes_.make_at<PrimitiveCall>(provenance, &primitive, arena.copy(arguments))});
    break;
  }
  procedure.home = module_.get();
  procedure.lambda = nodes_.make<core::Lambda>(mention(machine_.symbols().intern(primitive.name)),
                                               arena.copy(clauses));
}

vm::CellId ObjectBuilder::closure_of(StaticProcedure& procedure) {
  if (procedure.closure.module == nullptr) {
    const vm::Label entry = labels_of(procedure).entry;
    completing(procedure).closure = {module_.get(),
                                     object_.add_cell({.kind = CellKind::closure, .code = entry})};
  }
  const auto [owner, cell] = procedure.closure;
  if (owner == module_.get()) return cell;
  if (!procedure.is_assumed) object_.needs.push_back(owner->placement.routines.front().start);
  return object_.add_cell({.kind = CellKind::older_closure, .older = owner->placement.cell(cell)});
}

vm::CellId ObjectBuilder::cell_of(core::Global* global) {
  if (const vm::CellId* known = variables_.find(global)) return *known;
  const std::optional<vm::Cell> older = facts_of(global).cell;
  const vm::CellId cell = object_.add_cell(
      older ? vm::CellUse{.kind = CellKind::older_variable, .older = *older}
            : vm::CellUse{.kind = CellKind::new_variable, .keeper = global->keeper});
  if (!older) new_variables_.emplace_back(global, cell);
  return variables_[global] = cell;
}

vm::OriginId ObjectBuilder::origin(const Provenance* provenance) {
  if (provenance == nullptr) return vm::OriginId::none;
  // Only the inlined calls are shared by many instructions, so only they are worth a table.
  vm::OriginId caller = vm::OriginId::none;
  if (provenance->caller != nullptr) {
    vm::OriginId& known = origins_[provenance->caller];
    if (known == vm::OriginId::none) known = origin(provenance->caller);
    caller = known;
  }
  object_.origins.push_back({provenance->position, caller, provenance->procedure,
                             provenance->primitive, provenance->variable});
  return static_cast<vm::OriginId>(object_.origins.size() - 1);
}

std::size_t ObjectBuilder::add_premise(core::Global* global) {
  vm::Premise& premise = object_.premises.emplace_back(vm::Premise{cell_of(global)});
  const Module* assumed = facts_of(global).module.get();
  if (assumed != nullptr && assumed != module_.get()) {
    premise.needs = assumed->placement.routines.front().start;
  }
  return object_.premises.size() - 1;
}

StaticProcedure* ObjectBuilder::next_without_code() {
  if (without_code_.empty()) return nullptr;
  StaticProcedure* procedure = without_code_.back();
  without_code_.pop_back();
  return procedure;
}

void ObjectBuilder::record(vm::Placement placement) {
  for (const auto& [global, cell] : new_variables_) {
    global->facts->cell = placement.cell(cell);
    global->facts->hold = placement.variable_holds[static_cast<std::size_t>(cell)];
  }
  placement.variable_holds.clear();
  module_->placement = std::move(placement);
}

}  // namespace mtvm::frontend

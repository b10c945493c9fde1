#pragma once

// What the compiler knows of global variables, from one compilation to the next.

#include <memory>
#include <optional>
#include <vector>

#include "frontend/compiler/object_builder.h"
#include "frontend/compiler/survey.h"

namespace mtvm::core {

// All of it belongs to the Global and ends with it. That may be in the middle of a collection, so
// destroying it must touch no page.
struct GlobalFacts {
  // A user's name for an import that they have not redefined.
  Global* alias = nullptr;
  // Otherwise its value, if that is known: a Constant, a Literal or a ProcedureReference.
  Expression* value = nullptr;
  // Set if a later unit may change those two, so that code may only assume them.
  bool is_assumed = false;
  std::uint32_t version = 0;                   // Rises when what was assumed stops being true.
  std::shared_ptr<frontend::Module> module{};  // Holds `value`.
  Keepers keepers{};  // Of the library globals that the module's trees mention.

  bool is_seen = false;      // An earlier unit mentions it.
  bool is_constant = false;  // It is defined once and never assigned.
  bool is_volatile = false;  // Some code that is already compiled may change it at any time.
  bool is_assigned_by_procedure = false;
  bool may_be_read_early = false;              // Code may read it before its definition has run.
  std::optional<vm::Cell> cell{};              // Once linked code names it.
  std::shared_ptr<const vm::RootCell> hold{};  // Keeps that cell, if nothing else does.
};

}  // namespace mtvm::core

namespace mtvm::frontend {

const core::GlobalFacts& facts_of(core::Global* global);
// The same, to be changed as a part of the transaction, as may be the global's `is_written`.
core::GlobalFacts& changing_facts(core::Global* global, core::Transaction& changes);

// Decides what may be known of each global that the unit mentions, and has the object retract what
// older code assumed otherwise. Changes the forms to match: constant procedures need no definition,
// and a redefined import needs a first value. Returns a library's procedures.
std::vector<StaticProcedure*> classify_globals(core::Unit& unit, ObjectBuilder& builder,
                                               core::Batch& batch);

}  // namespace mtvm::frontend

#pragma once

// What the compiler knows of global variables and static procedures, from one compilation to the
// next.

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "frontend/compiler/nodes.h"
#include "vm/bytecode/loader.h"
#include "vm/machine.h"

namespace mtvm::frontend {

// Where a lambda's code is, or will be. The labels of its clauses' bodies follow that of its entry.
struct CodeLabels {
  vm::Label entry = vm::Label::none;

  [[nodiscard]] vm::Label body(std::size_t clause) const {
    return static_cast<vm::Label>(static_cast<std::size_t>(entry) + 1 + clause);
  }
};

// A primitive, or a lambda with no free variables. It is simplified when something first refers to
// it, and gets code only if a reference outlives inlining.
struct StaticProcedure {
  enum class Stage : std::uint8_t { source, simplifying, simplified };

  const vm::Primitive* primitive = nullptr;
  core::Lambda* lambda = nullptr;  // A primitive gets one with its code.
  Stage stage = Stage::source;
  bool is_system = false;
  bool is_recursive = false;
  bool never_returns = false;
  bool is_being_inlined = false;
  CodeLabels labels{};
  std::optional<vm::Cell> closure{};
};

// That a global still has the value that code was compiled for.
struct Premise {
  bool holds = true;
  std::vector<vm::PatchSite> sites{};
};

struct GlobalFacts {
  // A user's name for an import that they have not redefined.
  core::Global* alias = nullptr;
  // Otherwise its value, if that is known: a Constant or a ProcedureReference.
  core::Expression* value = nullptr;
  // If set, `alias` and `value` are right only while it holds.
  Premise* premise = nullptr;

  bool is_seen = false;
  bool is_written = false;
  bool is_constant = false;  // Defined once and never assigned.
  bool is_volatile = false;  // Some code that is already compiled may change it at any time.
  bool may_be_read_early = false;
  std::optional<vm::Cell> cell{};
};

class Globals {
 public:
  Globals(vm::Machine& machine, vm::Loader& loader) : machine_(machine), loader_(loader) {}

  GlobalFacts& facts(const core::Global* global) { return facts_[global]; }
  vm::Cell cell(const core::Global* global);

  StaticProcedure* add_procedure(const StaticProcedure& procedure) {
    return &procedures_.emplace_back(procedure);
  }
  StaticProcedure* procedure_of(const vm::Primitive& primitive);

  // Decides what may be known of each global that the unit mentions, and diverts earlier code that
  // assumed otherwise. Changes the forms to match: constant procedures need no definition, and a
  // redefined import needs a first value.
  // Returns a library's procedures.
  std::vector<StaticProcedure*> classify(core::Unit& unit, NodeMaker& nodes);

 private:
  struct Use;
  class Survey;

  void retract(GlobalFacts& facts);
  static core::Expression* copy_of_import(core::Global* global, NodeMaker& nodes);
  void classify_definition(const Use& use, bool closed, NodeMaker& nodes);

  vm::Machine& machine_;
  vm::Loader& loader_;
  std::unordered_map<const core::Global*, GlobalFacts> facts_;
  std::unordered_map<const vm::Primitive*, StaticProcedure*> primitives_;
  std::deque<StaticProcedure> procedures_;
  std::deque<Premise> premises_;
};

}  // namespace mtvm::frontend

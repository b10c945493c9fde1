#pragma once

// Collects the object of one compilation. It numbers labels, cells and origins, turns each
// reference to older code into an import, and lists the static procedures that still need code.

#include <memory>
#include <utility>
#include <vector>

#include "frontend/compiler/nodes.h"
#include "frontend/compiler/side_table.h"
#include "frontend/core/batch.h"
#include "vm/machine.h"

namespace mtvm::frontend {

// Where a lambda's code is, or will be. The labels of its clauses' bodies follow that of its entry.
struct CodeLabels {
  vm::Label entry = vm::Label::none;

  [[nodiscard]] vm::Label body(std::size_t clause) const {
    return static_cast<vm::Label>(static_cast<std::size_t>(entry) + 1 + clause);
  }
};

class ObjectBuilder {
 public:
  ObjectBuilder(vm::Machine& machine, core::Transaction& changes)
      : machine_(machine), changes_(changes) {}

  vm::CodeObject& object() { return object_; }
  [[nodiscard]] const std::shared_ptr<Module>& module() const { return module_; }
  NodeMaker& nodes() { return nodes_; }  // They are made in the module.

  // A reference to the procedure, which is copied into the module.
  Expression* add_procedure(StaticProcedure procedure);
  // An expression for a value. A heap object gets a cell, so that later compilations can copy it.
  Expression* constant(vm::Value value);
  // The same literal, in a cell of this object.
  Literal* own(Literal& literal);
  vm::Value value_of(const Literal& literal);
  // Notes a value that the module's trees are to hold, and returns it.
  vm::Value mention(vm::Value value);

  vm::Label new_label() { return object_.add_label(); }
  CodeLabels new_labels(const core::Lambda& lambda);
  // Asking for these two puts a procedure that has no code on the list of those that need it.
  CodeLabels labels_of(StaticProcedure& procedure);
  vm::CellId closure_of(StaticProcedure& procedure);
  vm::CellId cell_of(core::Global* global);
  vm::OriginId origin(const Provenance* provenance);
  // The index of a new premise, for code that relies on the present facts of the global.
  std::size_t add_premise(core::Global* global);

  // Null when all have code. A procedure's callees follow it, so that they tend to share its page.
  StaticProcedure* next_without_code();
  // Once the object is linked: tells the module and the new globals where their parts are.
  void record(vm::Placement placement);

 private:
  void wrap_primitive(StaticProcedure& procedure);
  StaticProcedure& completing(StaticProcedure& procedure);

  vm::Machine& machine_;
  core::Transaction& changes_;
  vm::CodeObject object_;
  std::shared_ptr<Module> module_ = std::make_shared<Module>();
  NodeMaker nodes_{module_->trees};
  std::vector<StaticProcedure*> without_code_;
  std::vector<std::pair<core::Global*, vm::CellId>> new_variables_;
  SideTable<StaticProcedure, CodeLabels> imported_labels_;
  SideTable<core::Global, vm::CellId> variables_;
  SideTable<Provenance, vm::OriginId> origins_;
};

}  // namespace mtvm::frontend

#pragma once

// Gives out the labels and closures of one compilation's procedures, and keeps track of the static
// ones that still need code.

#include <vector>

#include "frontend/compiler/globals.h"

namespace mtvm::frontend {

class Linker {
 public:
  // The lambdas that stand for primitives are made in `lasting`.
  Linker(vm::Machine& machine, vm::Loader& loader, NodeMaker lasting)
      : machine_(machine), loader_(loader), lasting_(lasting) {}

  vm::Label new_label() { return loader_.new_label(); }
  CodeLabels new_labels(const core::Lambda& lambda);
  // Asking for these puts the procedure on the list of those that need code.
  const CodeLabels& labels_of(StaticProcedure& procedure);
  vm::Cell closure_of(StaticProcedure& procedure);
  // A cell that `finish` fills with a closure that has no free variables.
  vm::Cell add_closure(vm::Label entry);

  // Null when all have code. A procedure's callees follow it, so that they tend to share its page.
  StaticProcedure* next_without_code();
  void finish();

 private:
  void wrap_primitive(StaticProcedure& procedure);

  vm::Machine& machine_;
  vm::Loader& loader_;
  NodeMaker lasting_;
  std::vector<StaticProcedure*> without_code_;
  std::vector<std::pair<vm::Cell, vm::Label>> closures_;
};

// A closure with no free variables.
vm::Value make_plain_closure(vm::Heap& heap, vm::CodeAddress entry);

}  // namespace mtvm::frontend

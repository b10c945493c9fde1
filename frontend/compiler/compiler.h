#pragma once

// Makes one object of a Batch, and links it. The passes, in order:
//
//   survey, globals          which globals are constant, or may be assumed to be
//   optimize/resolve_letrec  letrec* to let, and groups of procedures
//   optimize/simplifier      constant folding and inlining
//   optimize/prune           drops dead bindings, and moves what is used once to its use
//   top_level                keeps a continuation from running later statements a second time,
//                            and puts the literals of code that runs once in a heap vector
//   closures/                loops, and how each lambda reaches its free variables. If a record
//                            would not fit, pack_variables and limit_registers come first
//   generate/                operations
//   flow/jumps, flow/moves   peephole passes
//   flow/liveness            what the collector needs to know at each call
//
// nodes.h has the forms that the passes add to the core language, object_builder.h collects their
// output, and module.h says what is kept afterwards.

#include <memory>
#include <vector>

#include "frontend/compiler/optimize/simplifier.h"
#include "frontend/core/batch.h"

namespace mtvm::frontend {

class Compiler {
 public:
  Compiler(vm::Machine& machine, bool optimize);

  enum class Purpose : std::uint8_t {
    eval,     // The last form is in tail position.
    forms,    // The last form makes no tail call, so that backtraces show it.
    program,  // As `forms`, and no later code will call its procedures unless it uses `eval`.
  };

  // Links the batch and commits its changes. Returns a thunk that runs the units in order and gives
  // the value of the last. It must be called once, before anything else is compiled.
  // Throws vm::Error if a space is full; dropping the batch then leaves all as it was before.
  vm::Value compile(core::Batch& batch, Purpose purpose);

  struct CodeRange {
    vm::CodeAddress start;
    vm::CodeAddress end;
  };
  // Where each of the system's procedures that has code of its own lies, in rising order.
  // Unlike the code space's tables, it can be read without a fault.
  [[nodiscard]] std::span<const CodeRange> system_code() const { return system_code_; }
  // How many compilations are kept for as long as the machine lasts.
  [[nodiscard]] std::size_t lasting_modules() const { return lasting_modules_.size(); }

 private:
  class Compilation;

  vm::Machine& machine_;
  bool optimize_;
  PrimitiveProcedures primitives_;
  std::vector<std::shared_ptr<Module>> lasting_modules_;
  std::vector<Expression*> initializers_;  // Of system variables, in the last thunk.
  core::Global constants_handover_{vm::Value::boolean(false)};
  std::vector<CodeRange> system_code_;
  bool has_raise_ = false;
};

}  // namespace mtvm::frontend

#pragma once

// What one compilation hands to the loader. It is plain data: making it changes nothing in the
// machine, so a compilation that fails has only to drop it. Its operations name labels, cells and
// origins by their indices in the object's own tables, and every reference to older code is listed.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "vm/code/operation.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/symbol_space.h"

namespace mtvm::vm {

// An index into CodeObject::cells. An instruction that has Feature::cell holds one in `wide`.
enum class CellId : std::uint32_t {};

// The code of one clause of a procedure. Its branches stay inside it, and it ends in an instruction
// that does not go on to the next.
struct Routine {
  Value name;  // A symbol, or #f.
  std::vector<Operation> operations;
};

// A cell of the symbol space that an object's code names.
struct CellUse {
  enum class Kind : std::uint8_t {
    literal,         // The object's own, which holds `value`.
    closure,         // The object's own, which holds a closure of `code` with no free variables.
    new_variable,    // A global variable's, which starts unbound and may outlive the object.
    older_variable,  // A global variable's, which an older object made. It is `older`.
    older_closure,   // One of an older object's closures. It is `older`.
  };

  Kind kind;
  Value value{};
  Label code = Label::none;
  Cell older{};
  std::optional<Cell> keeper{};  // Of a new variable (variables.h).
};

// Code after a patch site relies on what the compiler knew of a variable. When a later object
// retracts that variable, the site becomes a jump to code that does not.
struct Premise {
  CellId variable;
  // An address in the older object that this code may call or take a closure from, or zero. No safe
  // point lies between the site and that use, so a patched site needs the older object no longer.
  CodeAddress needs{};
};

struct CodeObject {
  // Reading `from` is to read `to` (variables.h).
  struct Forwarding {
    CellId from;
    CellId to;
  };

  std::vector<Routine> routines;
  Label entry = Label::none;  // Of the procedure, with no parameters, that runs the object.
  // For each label, its address in an older object, or zero if a routine is to define it.
  std::vector<CodeAddress> labels{CodeAddress{}};
  // A heap object in one of these is good only until the next collection, so link before that.
  std::vector<CellUse> cells;
  std::vector<Origin> origins{Origin{}};  // Each comes after its caller.
  std::vector<Premise> premises;          // A patch site's `data` is an index into these.

  // An address in each older object that this one uses outside a premise, with repeats.
  std::vector<CodeAddress> needs;
  // The symbols and record types in what the compiler keeps of it, with repeats.
  std::vector<Value> mentions;
  // Whether the compiler will keep it for as long as the machine lasts.
  bool is_lasting = false;
  // Later objects may use this one's code for these variables, until they are retracted.
  std::vector<CellId> defined;
  // Whether later objects may use it in any other way. The compiler then needs Placement::hold.
  bool is_shared = false;

  // What linking changes in older code.
  std::vector<CellId> retracted;
  std::vector<Forwarding> forwarded;

  Label add_label(CodeAddress older = {}) {
    labels.push_back(older);
    return static_cast<Label>(labels.size() - 1);
  }
  CellId add_cell(const CellUse& use) {
    cells.push_back(use);
    return static_cast<CellId>(cells.size() - 1);
  }
};

// Where the loader has put an object's parts.
struct Placement {
  std::vector<CodeAddress> labels;
  std::vector<Cell> cells;
  std::vector<CodeSpace::Procedure> routines;
  // Keeps all of those from being freed, if the object is shared and does not last anyway.
  std::optional<RootCell> hold{};
  // By CellId: for a new variable with no keeper, what keeps its cell after the object has gone.
  std::vector<std::shared_ptr<const RootCell>> variable_holds{};

  [[nodiscard]] CodeAddress address(Label label) const {
    return labels[static_cast<std::size_t>(label)];
  }
  [[nodiscard]] Cell cell(CellId id) const { return cells[static_cast<std::size_t>(id)]; }
};

}  // namespace mtvm::vm

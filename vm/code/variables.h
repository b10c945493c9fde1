#pragma once

// What the machine knows of global variables, beside their values.
//
// A variable that was first named by code that can be freed can be freed too. Its cell is no root,
// since a procedure that calls itself would then keep its own variable for ever. Instead it has an
// anchor, a small vector in the heap, to which its value is copied before each snapshot. The code
// that names the variable holds the anchor, and so does its keeper, or else the compiler while it
// knows the variable. The cell is freed when the anchor dies.
//
// A keeper is such a variable whose value is a list of other variables' anchors. It lets a heap
// object stand for an environment, whose variables then die with that object even if they refer to
// it.
//
// A variable that lasts gets an anchor only if one of the anchor's other fields is needed.

#include <functional>
#include <optional>
#include <unordered_map>

#include "vm/machine.h"

namespace mtvm::vm {

// A state of the machine. Everything here may fault on the heap and the symbol space.
class Variables {
 public:
  // Each starts as the fixnum zero.
  enum AnchorField : std::uint8_t {
    value_field,
    target_field,         // The cell to which this one is forwarded, as a fixnum.
    target_anchor_field,  // Keeps that cell.
    sites_field,          // A fixnum, for PatchSites.
    definition_field,     // A closure in the object that the compiler takes to define it.
    field_count,
  };

  explicit Variables(Machine& machine) : heap_(machine.heap()), symbols_(machine.symbols()) {}

  // These two throw Error if the heap or the symbol space is full. The first makes a variable that
  // can be freed.
  Cell add(Value value);
  void ensure_anchor(Cell cell);
  std::optional<Value> anchor_of(Cell cell);

  // An instruction names the cell of its global for good, but the global may come to stand for
  // another, whose value goes on changing. Its cell is then left unbound and forwarded, until
  // something is stored in it. `from` must have an anchor, and no chain may be a cycle.
  void forward(Cell from, Cell to);
  // What an unbound cell stands for, or else Value::unbound. Code asks this only when it is about
  // to fail, so other globals pay nothing.
  Value value_behind(Cell cell);

  // The collector's side, for when the nursery is empty.
  void copy_values_to_anchors();
  void free_unless(const std::function<bool(Value anchor)>& survives);
  [[nodiscard]] const CellPool& pool() const { return pool_; }

 private:
  static Cell anchor_cell(Cell cell) {
    return static_cast<Cell>(static_cast<std::uint64_t>(cell) + cell_size);
  }
  Value new_anchor() { return heap_.make_filled(Kind::vector, field_count, Value::fixnum(0)); }
  void for_each(const std::function<void(Cell cell, Value anchor)>& visit);

  Heap& heap_;
  SymbolSpace& symbols_;
  CellPool pool_{symbols_, 2};                      // A variable's cell, and then its anchor.
  std::unordered_map<Cell, Cell> lasting_anchors_;  // The roots that hold them, by variable.
};

}  // namespace mtvm::vm

#pragma once

// The link step, which is the one way by which compiled code enters the machine, and its undoing
// when the collector finds that nothing reaches an object.

#include <functional>
#include <set>
#include <utility>

#include "vm/code/layout.h"
#include "vm/code/owners.h"
#include "vm/code/patch_sites.h"
#include "vm/code/variables.h"
#include "vm/gc/loaded_code.h"

namespace mtvm::vm {

// A state of the machine. Everything here may fault on the heap and on the code and symbol spaces,
// but nothing collects.
// NOLINTNEXTLINE(cppcoreguidelines-virtual-class-destructor): it is final.
class Loader final : private LoadedCode, private SymbolHolder {
 public:
  struct Linked {
    Value thunk;  // A closure of the object's entry, which is good until the next collection.
    Placement placement;
  };

  explicit Loader(Machine& machine);

  // Commits the whole object, or throws Error, when a space is full, and leaves all older code as
  // it was.
  Linked link(const CodeObject& object);
  // A keeper (variables.h), and its anchor. The cell is good for as long as the anchor lives.
  std::pair<Cell, Value> add_keeper();

 private:
  class Linking;

  [[nodiscard]] std::vector<SymbolAddress> cell_pages() const override;
  Entries owner_entries() override;
  void prepare_snapshot() override;
  void free_objects(const std::function<bool(std::uint64_t, std::uint64_t)>& is_reached) override;
  void free_variables(const std::function<bool(Value anchor)>& survives) override;
  void list_symbols(const std::function<void(Value)>& keep) const override;
  // The first granules of the objects that can be freed and that the abandoned stack was in.
  [[nodiscard]] std::set<std::uint32_t> abandoned_objects() const;
  // Frees what an object needs only to run, and leaves what describes it.
  void strip(CodeSpace::Object& object);

  Machine& machine_;
  CodeSpace& code_;
  Owners owners_;
  Variables& variables_;
  PatchSites sites_;
  // The literals and closures of objects that can be freed. These cells are no roots of a major
  // collection. They never change, and an object's owner holds the same values.
  CellPool constants_;
  std::uint64_t snapshots_ = 0;
};

}  // namespace mtvm::vm

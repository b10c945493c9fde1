#pragma once

// The code space, and what is known of its contents. Code is loaded and freed a whole object at a
// time, which is what one compilation made. No two objects share a granule.
//
// What is known is in a TableStore, so asking for it may fault on the symbol space, but never on
// this one. An address, an OriginId or a name from here is good until the next collection, and
// after that for as long as something reaches its object.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "memory/pager.h"
#include "vm/bytecode/instruction.h"
#include "vm/source_position.h"
#include "vm/spaces/table_store.h"
#include "vm/value.h"

namespace mtvm::vm {

enum class Cell : std::uint32_t;
struct PatchSite;
struct Primitive;

// Each granule costs 16 bytes of heap once any code can be freed, and the smallest object takes
// one.
inline constexpr std::uint64_t code_granule_size = 128;

// Where an instruction came from.
struct Origin {
  SourcePosition position = SourcePosition::unknown;
  OriginId caller = OriginId::none;  // The call at which `procedure` was inlined.
  // The source's procedure: a symbol, or #f.
  Value procedure = Value::boolean(false);
  // The primitive that the source called here, if any.
  const Primitive* primitive = nullptr;
  // The name of the global variable that is read or assigned here, or #f.
  Value variable = Value::boolean(false);
};

class CodeSpace {
 public:
  static constexpr std::uint64_t capacity = std::uint64_t{1} << 31;
  static constexpr CodeAddress underflow_stub{0};
  // The first object follows the stub in the same granule, so it must be a lasting one.
  static constexpr CodeAddress first_object = underflow_stub + 1;

  struct Procedure {
    CodeAddress start;
    CodeAddress end;
    Value name;  // A symbol, or #f.
  };
  // The instructions from `start` on come from this origin.
  struct Stretch {
    CodeAddress start;
    OriginId origin;
  };
  struct PackedOrigin;
  // A loaded object. Its granules are those from `first` up to `last`, which is not one of them.
  struct Object {
    std::uint32_t first;
    std::uint32_t last;
    bool is_lasting = false;
    std::uint64_t snapshots_before = 0;  // How many the collector had taken when it was linked.
    StoredTable<Procedure> procedures{};
    StoredTable<Stretch> stretches{};
    StoredTable<PackedOrigin> origins{};
    StoredTable<Cell> cells{};  // Those that are freed with it. Zero stands for none.
    StoredTable<PatchSite> sites{};

    [[nodiscard]] CodeAddress start() const {
      return static_cast<CodeAddress>(first * code_granule_size);
    }
    [[nodiscard]] CodeAddress end() const {
      return static_cast<CodeAddress>(last * code_granule_size);
    }
  };

  // With `poisons`, code is overwritten as it is freed.
  CodeSpace(memory::Pager& pager, SymbolSpace& symbols, bool poisons);

  // The evaluator keeps its place here whenever anything else may ask for it: before a primitive or
  // a slow path, and before a fault when observed. The collector keeps the code that it is in, and
  // so whatever that code is about to call.
  void suspend(CodeAddress place) { current_ = place; }
  [[nodiscard]] CodeAddress current() const { return current_; }

  [[nodiscard]] Origin origin(OriginId id) const;
  [[nodiscard]] Origin origin(CodeAddress address) const;
  [[nodiscard]] std::optional<Procedure> procedure_at(CodeAddress address) const;
  [[nodiscard]] Value procedure_name(CodeAddress address) const;
  [[nodiscard]] std::optional<Object> object_at(CodeAddress address) const;
  // Those of the object's instructions, and of the calls that were inlined into them.
  void for_each_origin(const Object& object, const std::function<void(const Origin&)>& visit) const;
  // All that are loaded, in order of address.
  [[nodiscard]] std::vector<Procedure> procedures() const;
  [[nodiscard]] bool is_empty() const { return granules_.end() == 0; }
  // The most that the space has spanned, holes included, and how much more it could give out.
  [[nodiscard]] std::uint64_t spanned_bytes() const { return granules_.end() * code_granule_size; }
  [[nodiscard]] std::uint64_t free_bytes() const {
    return granules_.free_count() * code_granule_size;
  }

  // Instructions name primitives by number.
  std::uint16_t primitive_number(const Primitive& primitive);
  [[nodiscard]] const Primitive& primitive(std::uint16_t number) const {
    return *primitives_[number];
  }
  [[nodiscard]] std::size_t primitive_count() const { return primitives_.size(); }

  // May fault. The instructions up to the end of the page follow it.
  const Instruction* read(CodeAddress address, std::size_t words = 1) {
    return reinterpret_cast<const Instruction*>(
        pager_.translate<memory::Access::read>(static_cast<std::uint64_t>(address), words));
  }
  // May fault.
  void write(CodeAddress address, std::span<const Instruction> words);

  // The loader's side. These three throw Error if a space is full. If one of the last two does, the
  // object must be given to `free`.

  // Room that either lies within a page or starts one.
  Object take_room(std::uint64_t bytes);
  // Each OriginId here is an index into `origins`, whose first element stands for none.
  void describe(Object& object, std::span<const Procedure> procedures,
                std::span<const Origin> origins, std::vector<Stretch> stretches);
  // From now on `object_at` finds it. Call it again after a change.
  void add(const Object& object);
  // Gives back its code, and the tables that `describe` made.
  void free(const Object& object);
  // In order of address. `visit` may free the object that it is given.
  void for_each_object(const std::function<void(const Object&)>& visit) const;
  TableStore& tables() { return tables_; }

  // Hears of each instruction as it is loaded, for the tool that chooses fusions.
  std::function<void(CodeAddress, Step)>& load_watcher() { return load_watcher_; }
  // Hears of each object just before it is freed, for the profiler. It must make no reference.
  std::function<void(const Object&)>& free_watcher() { return free_watcher_; }

  // Hears of words just before they are overwritten or freed, for native code. Likewise.
  enum class Change : std::uint8_t { written, freed };
  using ChangeWatcher = std::function<void(CodeAddress, std::uint64_t words, Change)>;
  ChangeWatcher& change_watcher() { return change_watcher_; }

  memory::Pager& pager() { return pager_; }

 private:
  [[nodiscard]] StoredRow<Object> row_at(std::uint64_t granule) const;
  void drop_emptied_pages(const Object& object);

  memory::Pager& pager_;
  CodeAddress current_{};
  std::vector<const Primitive*> primitives_;
  std::unordered_map<const Primitive*, std::uint16_t> primitive_numbers_;
  SymbolSpace& symbols_;
  bool poisons_;
  Extents granules_;
  TableStore tables_;
  PagedVector<StoredRow<Object>> objects_;  // By granule.
  std::function<void(CodeAddress, Step)> load_watcher_;
  std::function<void(const Object&)> free_watcher_;
  ChangeWatcher change_watcher_;
};

}  // namespace mtvm::vm

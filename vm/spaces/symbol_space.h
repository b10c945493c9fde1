#pragma once

// Names, the intern table, record types, global variables and the constants of compiled code.
//
// Cells, which may point into the heap, have pages to themselves, so that a collector can scan
// those as plain arrays of values. Any access may fault.
//
// A symbol or record type is freed once nothing reaches it. The heap, the stack, cells and loaded
// code keep one alive. One in a C++ variable is good only until the next collection, unless it is
// pinned or a SymbolHolder lists it.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "memory/pager.h"
#include "vm/spaces/heap.h"

namespace mtvm::memory {
class PageReader;
}

namespace mtvm::vm {

class Bits;
class SymbolSpace;

// The address of a global variable or constant.
enum class Cell : std::uint32_t {};

// A name that may be larger than local memory. `read` fills a buffer with its bytes from an offset.
struct LongName {
  std::uint64_t size;
  std::function<void(std::uint64_t offset, std::span<char> buffer)> read;
};

// Gives out cells in groups of `width`, from pages of its own. A group that is free holds only
// fixnums. Everything here may fault on the symbol space.
class CellPool {
 public:
  explicit CellPool(SymbolSpace& space, unsigned width = 1) : space_(space), width_(width) {}

  // The first cell of a group, which now holds `value`. Throws Error if the space is full.
  Cell add(Value value);
  void free(Cell first);
  // In rising order.
  [[nodiscard]] std::span<const SymbolAddress> pages() const { return pages_; }

 private:
  SymbolSpace& space_;
  unsigned width_;
  std::uint64_t next_ = 0;  // The part of the newest page that has never been used.
  std::uint64_t end_ = 0;
  std::uint64_t first_free_ = 0;  // Each free group holds the address of the next, or zero.
  std::vector<SymbolAddress> pages_;
};

// A table outside the machine that holds symbols or record types from one collection to the next.
class SymbolHolder {
 public:
  SymbolHolder(const SymbolHolder&) = delete;
  SymbolHolder& operator=(const SymbolHolder&) = delete;

  // Calls `keep` with each of them. Other values are ignored.
  virtual void list_symbols(const std::function<void(Value)>& keep) const = 0;

 protected:
  explicit SymbolHolder(SymbolSpace& space);
  ~SymbolHolder();

 private:
  SymbolSpace& space_;
};

class SymbolSpace {
 public:
  static constexpr std::uint64_t capacity = std::uint64_t{1} << 32;

  SymbolSpace(memory::Pager& pager, const Heap& heap, Attention& attention,
              const CollectorOptions& options);
  SymbolSpace(const SymbolSpace&) = delete;
  SymbolSpace& operator=(const SymbolSpace&) = delete;
  ~SymbolSpace();

  // Names are UTF-8.
  Value intern(std::string_view name);
  Value make_uninterned(std::string_view name);
  Value intern(const LongName& name);
  Value make_uninterned(const LongName& name);
  // A whole copy, for the names in source code. One that a program made may be of any length.
  std::string name(Value symbol);
  // The name's bytes from `offset` on, or as many of them as fit in `buffer`.
  std::string_view name_part(Value symbol, std::uint64_t offset, std::span<char> buffer);
  // Unlike a symbol's address, this is the same if it is freed and interned again.
  std::uint32_t name_hash(Value symbol);

  // The name and the fields are symbols.
  Value make_record_type(Value name, std::span<const Value> fields);
  Value record_type_name(Value type);
  std::uint32_t record_field_count(Value type);
  Value record_field_name(Value type, std::uint32_t index);

  // Keeps a symbol or record type for good, and ignores any other value. Touches no page.
  void pin(Value value);

  // A cell that keeps its value alive, for good unless it is released. See also RootCell.
  Cell add_cell(Value value);
  // Touches no page: the cell is freed at the next `add_cell` or major collection.
  void release_cell(Cell cell);
  Value load(Cell cell) { return *word<memory::Access::read>(static_cast<std::uint64_t>(cell)); }
  void store(Cell cell, Value value) {
    overwrite(cell, *word<memory::Access::write>(static_cast<std::uint64_t>(cell)), value);
  }
  // `store`, for a caller that has translated the address. Touches no page.
  void overwrite(Cell cell, Value& contents, Value value) {
    const Value previous = contents;
    contents = value;
    if (heap_.is_young(value) && !heap_.is_young(previous)) [[unlikely]] {
      remember(cell);
    }
  }

  // For native code, which has that test of its own. See Heap::room_to_remember.
  void remember(Cell cell);
  [[nodiscard]] std::uint64_t room_to_remember() const {
    return max_remembered_cells - 1 - std::min(max_remembered_cells - 1, remembered_.size());
  }

  // Whole pages, whose contents are unspecified. Throws Error if the space is full.
  SymbolAddress take_pages(std::uint64_t bytes);
  void free_pages(SymbolAddress first, std::uint64_t bytes);
  // The most that the space has spanned, holes included, and how much more it could give out.
  [[nodiscard]] std::uint64_t spanned_bytes() const;
  [[nodiscard]] std::uint64_t free_bytes() const;
  // Notes an allocation, here or in the code space, that only a major collection can take back.
  // Asks for a collection whenever these have added up to a fair amount.
  void charge(std::uint64_t bytes);
  // Throws the Error for one of those spaces being full, and asks for a collection of both.
  [[noreturn]] void fail_full(const char* message);

  void read_bytes(std::uint64_t address, std::span<std::byte> to);
  // During `work`, which must write nothing here, `read_bytes` and `name` make no references. It is
  // for tools that watch a program and must not change its counts.
  void read_uncounted(memory::PageReader& reader, const std::function<void()>& work);

  // The collector's side.

  // The cells that may point at young objects. The collector empties it.
  std::vector<Cell>& remembered_cells() { return remembered_; }
  // The address of each page of the cells from `add_cell`. Unused cells are fixnums.
  [[nodiscard]] std::span<const SymbolAddress> cell_pages() const { return cells_.pages(); }
  void free_released_cells();
  // What has been charged since the last call, in steps so coarse that the few symbols of an
  // ordinary program never show.
  std::uint64_t take_charges();
  // The size of the symbols and record types that survived the last sweep, and of those made since.
  [[nodiscard]] std::uint64_t swept_bytes() const { return swept_bytes_; }
  [[nodiscard]] std::uint64_t unswept_bytes() const;
  [[nodiscard]] std::uint64_t table_bytes() const { return table_slots_ * cell_size; }
  // Call it at a snapshot whose mark looks for symbols. Whatever is made or interned from then on
  // survives the sweep, since the snapshot cannot show that it is in use.
  void begin_cycle();
  void abandon_cycle();
  // `marks` has a bit for the first granule of each one that was reachable at that snapshot.
  void sweep(std::span<const std::uint64_t> marks);

  memory::Pager& pager() { return pager_; }

 private:
  friend class CellPool;
  friend class NameArea;
  friend class SymbolHolder;
  struct Parts;
  // Keeps a collection's pause short.
  static constexpr std::size_t max_remembered_cells = 1 << 16;

  template <memory::Access access>
  Value* word(std::uint64_t address) {
    return reinterpret_cast<Value*>(pager_.translate<access>(address));
  }
  std::uint64_t read_word(std::uint64_t address) {
    return word<memory::Access::read>(address)->bits();
  }
  void write_word(std::uint64_t address, std::uint64_t bits) {
    *word<memory::Access::write>(address) = Value::from_bits(bits);
  }
  std::uint64_t take_zeroed_pages(std::uint64_t bytes);
  Value keep_through_cycle(Value value);
  // A Name is a string_view or a LongName.
  template <class Name>
  bool has_name(std::uint64_t symbol, const Name& name);
  template <class Name>
  Value find_or_add(const Name& name);
  template <class Name>
  Value add_symbol(const Name& name, std::uint64_t hash);
  [[nodiscard]] std::uint64_t slot_address(std::uint64_t probe) const {
    return table_ + (probe & (table_slots_ - 1)) * cell_size;
  }
  void enter(std::uint64_t entry);
  void grow_table();
  void sweep_table(const Bits& live);

  memory::Pager& pager_;
  const Heap& heap_;
  Attention& attention_;
  std::unique_ptr<Parts> parts_;
  CellPool cells_{*this};
  std::vector<Cell> released_;
  std::vector<Cell> remembered_;
  std::vector<const SymbolHolder*> holders_;
  memory::PageReader* uncounted_ = nullptr;
  std::uint64_t table_ = 0;
  std::uint64_t table_slots_ = 0;
  std::uint64_t symbol_count_ = 0;
  std::uint64_t swept_bytes_ = 0;
  std::uint64_t charge_step_;
  std::uint64_t small_charges_ = 0;  // They have not added up to a step yet.
  std::uint64_t charges_ = 0;
};

// Keeps a value alive, and up to date as it moves, for as long as this exists. Making and reading
// one may fault on the symbol space. Destroying one touches no page, so a finalizer may do it.
class RootCell {
 public:
  RootCell(SymbolSpace& space, Value value) : space_(&space), cell_(space.add_cell(value)) {}
  RootCell(RootCell&& other) noexcept : space_(other.space_), cell_(other.cell_) {
    other.space_ = nullptr;
  }
  RootCell& operator=(RootCell&& other) noexcept {
    std::swap(space_, other.space_);
    std::swap(cell_, other.cell_);
    return *this;
  }
  ~RootCell() {
    if (space_ != nullptr) space_->release_cell(cell_);
  }

  [[nodiscard]] Value get() const { return space_->load(cell_); }
  [[nodiscard]] Cell cell() const { return cell_; }

 private:
  SymbolSpace* space_;
  Cell cell_;
};

}  // namespace mtvm::vm

#pragma once

// The one marker. It runs on a node or in the evaluator, over whatever pages it is lent, and sets a
// bit for every granule of every object that it reaches. It trusts nothing that it reads.
//
// A task whose `detail` is zero is a pointer; its tag may be left out. One whose `detail` is
// `symbol_task` is the address of a symbol or record type. Any other task is `detail` cells at
// `address`. A pointer's own bit is set as it becomes a task, so it becomes one only once.
//
// It reads only the heap. A symbol or record type just gets a bit. A closure or a return word leads
// to its code's entry in the table of owners (vm/code/owners.h), which is marked as if it were a
// pair, and so to everything that the code refers to.

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/node/marker.h"
#include "vm/object.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/heap/bitmap.h"

namespace mtvm::vm {

inline constexpr std::uint64_t symbol_task = ~std::uint64_t{0};

// The addresses that a mark covers. Bit 0 of its bitmap is the heap's granule at `begin`. The bits
// of the symbol space come after the heap's, starting with a new word.
struct MarkedSpan {
  using Parameters = std::array<std::uint64_t, 5>;

  std::uint64_t begin;
  std::uint64_t end;
  // If one of these two is zero, the marker does not look for such addresses, which is quicker.
  std::uint64_t symbol_granules = 0;
  std::uint64_t code_granules = 0;
  std::uint64_t owners = 0;  // The heap address of the entry for the first granule of code.

  // As it is sent to a node. Throws std::invalid_argument if there are too few or too many.
  static MarkedSpan from(std::span<const std::uint64_t> parameters);
  [[nodiscard]] Parameters parameters() const { return std::bit_cast<Parameters>(*this); }

  [[nodiscard]] std::uint64_t granules() const { return (end - begin) / granule_size; }
  [[nodiscard]] std::uint64_t heap_words() const { return Bits::words_for(granules()); }
  [[nodiscard]] std::uint64_t bitmap_words() const {
    return heap_words() + Bits::words_for(symbol_granules);
  }
  // A pointer to the code's entry. Code beyond the table is never freed, and gives a fixnum.
  [[nodiscard]] std::uint64_t entry_for(CodeAddress code) const {
    const std::uint64_t granule = static_cast<std::uint64_t>(code) / code_granule_size;
    if (granule >= code_granules) return 0;
    return Value::pointer(HeapAddress{owners + granule * granule_size}, Tag::pair).bits();
  }
  // The same for a return address, which may lie just past the end of the code that it stands for.
  [[nodiscard]] std::uint64_t entry_before(CodeAddress code) const { return entry_for(code + -1); }
};

class HeapMarker final : public memory::Marker {
 public:
  // What a walk looks for. Each includes those before it.
  enum class Finds : std::uint8_t { objects, code, symbols };

  HeapMarker(memory::SnapshotPages& pages, MarkedSpan span, std::span<std::uint64_t> bitmap);

  void add(std::span<const memory::MarkTask> tasks) override;
  bool run(std::size_t cells, std::vector<memory::MarkTask>& elsewhere) override;
  void forget_pages() override;

  // For a caller whose pages come and go. `resume` takes back a task that `run` or `shed` gave out.
  void resume(memory::MarkTask task);
  // Gives up the older tasks if there are more than `most`.
  void shed(std::size_t most, std::vector<memory::MarkTask>& elsewhere);

 private:
  struct KnownPage {
    std::uint64_t page;
    const std::uint64_t* cells;
  };

  template <Finds finds>
  class Walk;

  template <Finds finds>
  void walk(std::size_t cells, std::vector<memory::MarkTask>& elsewhere);
  void reach_symbol(std::uint64_t address);
  const std::uint64_t* find_page(std::uint64_t page);
  // Returns the top of the stack, with room above it for one step of marking.
  memory::MarkTask* make_room();

  memory::SnapshotPages& pages_;
  unsigned page_shift_;
  MarkedSpan span_;
  Bits marks_;
  Bits symbol_marks_;
  std::vector<memory::MarkTask> stack_;
  std::size_t depth_ = 0;  // How much of `stack_` is in use.
  std::array<KnownPage, 512> known_pages_{};
};

}  // namespace mtvm::vm

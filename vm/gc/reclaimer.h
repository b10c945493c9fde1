#pragma once

// A major collection's work outside the heap: it frees the code, cells, record types and symbols
// that the mark did not reach.
//
// Every mark follows code, if there is any that can be freed. Looking for symbols slows a mark
// down, so it is done only when enough have been made since the last time. Like the Pacer, this
// goes only by counts of bytes, and it frees only when the marks are adopted, whoever made them.

#include <cstdint>
#include <vector>

#include "vm/gc/loaded_code.h"
#include "vm/gc/marker.h"

namespace mtvm::vm {

// Call these only while the nursery is empty. They may fault on the heap and on the code and symbol
// spaces.
class Reclaimer {
 public:
  explicit Reclaimer(Machine& machine) : machine_(machine) {}

  // How much has been allocated outside the heap since the last call, for the Pacer.
  std::uint64_t take_charges();
  // Whether garbage may fill the symbol or code space before the Pacer calls for a cycle.
  [[nodiscard]] bool is_short_of_room() const;

  // Call it just before a snapshot. Returns what the mark is to cover.
  MarkedSpan begin_cycle();
  // The roots that are in no page: the code that the machine is running.
  [[nodiscard]] std::vector<memory::MarkTask> loose_roots() const;
  // Takes the whole bitmap, and leaves the heap's part of it for the old generation to adopt.
  void free_code_and_symbols(std::vector<std::uint64_t>& marks);
  // Call it once the old generation has adopted that, and before the sweep.
  void free_variables();

 private:
  LoadedCode* loaded_code();
  [[nodiscard]] bool are_symbols_due() const;
  void free_code(const Bits& marks);

  Machine& machine_;
  MarkedSpan span_{};
  std::uint64_t charged_since_snapshot_ = 0;
};

}  // namespace mtvm::vm

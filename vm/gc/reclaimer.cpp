#include "vm/gc/reclaimer.h"

#include <algorithm>

#include "vm/machine.h"
#include "vm/machine_options.h"
#include "vm/spaces/heap/old_space.h"

namespace mtvm::vm {
namespace {

// Fewer new symbols than this are not worth a sweep, and an ordinary program never makes as many.
constexpr std::uint64_t least_symbol_bytes_to_sweep = std::uint64_t{32} << 10;
// Keeps a space that is nearly full of live data from being collected without pause.
constexpr std::uint64_t least_bytes_between_rescues = std::uint64_t{16} << 20;

}  // namespace

LoadedCode* Reclaimer::loaded_code() { return machine_.state<LoadedCode::Registration>().code; }

std::uint64_t Reclaimer::take_charges() {
  const std::uint64_t bytes = machine_.symbols().take_charges();
  charged_since_snapshot_ += bytes;
  return bytes;
}

// The Pacer allows as much garbage as the heap has live data, which may be more than these spaces
// hold. A quarter leaves room for the intern table to double.
bool Reclaimer::is_short_of_room() const {
  const SymbolSpace& symbols = machine_.symbols();
  const std::uint64_t room = std::min(symbols.free_bytes(), machine_.code().free_bytes());
  return std::max(charged_since_snapshot_, symbols.unswept_bytes()) >
         std::max(least_bytes_between_rescues, room / 4);
}

// New symbols must pay for a share of each cost of a sweep: a slower mark of the heap, and reading
// the survivors and the intern table. The table's share is so small that waiting for it never makes
// the table grow again.
bool Reclaimer::are_symbols_due() const {
  const SymbolSpace& symbols = machine_.symbols();
  const std::uint64_t price = machine_.heap().old_space().used_bytes() / 64 +
                              symbols.swept_bytes() / 2 + symbols.table_bytes() / 4;
  return machine_.options().collector.stress || is_short_of_room() ||
         symbols.unswept_bytes() >= std::max(least_symbol_bytes_to_sweep, price);
}

MarkedSpan Reclaimer::begin_cycle() {
  SymbolSpace& symbols = machine_.symbols();
  const OldSpace& old = machine_.heap().old_space();
  symbols.free_released_cells();
  span_ = {old.begin(), old.end()};
  if (LoadedCode* code = loaded_code()) {
    code->prepare_snapshot();
    const LoadedCode::Entries entries = code->owner_entries();
    span_.owners = static_cast<std::uint64_t>(entries.first);
    span_.code_granules = entries.count;
  }
  if (are_symbols_due()) {
    span_.symbol_granules = symbols.spanned_bytes() / granule_size;
    symbols.begin_cycle();
  } else {
    symbols.abandon_cycle();
  }
  charged_since_snapshot_ = 0;
  return span_;
}

std::vector<memory::MarkTask> Reclaimer::loose_roots() const {
  const std::uint64_t entry = span_.entry_for(machine_.code().current());
  if (entry == 0) return {};
  return {{entry, 0}};
}

void Reclaimer::free_code(const Bits& marks) {
  const std::uint64_t entries = (span_.owners - span_.begin) / granule_size;
  loaded_code()->free_objects([&](std::uint64_t first, std::uint64_t last) {
    return last > span_.code_granules ||
           marks.find(true, entries + first, entries + last) != entries + last;
  });
  // The marker has seen only parts of the table, which stays whole unless a larger one replaced it.
  if (loaded_code()->owner_entries().count == span_.code_granules) {
    marks.set(entries - 1, entries + span_.code_granules);
  } else {
    marks.clear(entries, entries + span_.code_granules);
  }
}

void Reclaimer::free_code_and_symbols(std::vector<std::uint64_t>& marks) {
  if (span_.code_granules != 0) free_code(Bits{marks});
  if (span_.symbol_granules != 0) {
    machine_.symbols().sweep(std::span{marks}.subspan(span_.heap_words()));
  }
  marks.resize(span_.heap_words());
}

void Reclaimer::free_variables() {
  if (loaded_code() == nullptr) return;
  const OldSpace& old = machine_.heap().old_space();
  loaded_code()->free_variables([&](Value anchor) { return old.survives(anchor.address()); });
}

}  // namespace mtvm::vm

#include "vm/native/engine.h"

#include <bit>

#include "memory/paged_memory.h"
#include "vm/machine_options.h"
#include "vm/native/perf_map.h"

namespace mtvm::vm::native {
namespace {

// For the code and all that describes it. It is part of the fixed amount that the promise about
// local memory allows beyond --memory.
constexpr std::size_t cap_bytes = std::size_t{6} << 20;
// A signal handler may run on the native stack.
constexpr std::size_t signal_stack_bytes = std::size_t{256} << 10;
// Stands in a key for a number of arguments.
constexpr unsigned from_evaluator = TargetCache::returning - 1;

// The native stack is emptied at each change of stack page, and a record takes at least one cell.
std::unique_ptr<Workshop> make_workshop(Machine& machine, Host& host, const Notebook& notebook) {
  return std::make_unique<Workshop>(
      Workshop{.machine = machine,
               .host = host,
               .notebook = notebook,
               .memory = {machine.stack().pager().page_size() + signal_stack_bytes,
                          cap_bytes + Backend::most_bytes_at_once},
               .graph = FlowGraph{machine.memory().space(memory::Space::code)},
               .translates_cold_code = machine.options().native == NativeCode::eager});
}

}  // namespace

#ifndef __x86_64__
std::unique_ptr<Backend> make_backend(Workshop& /*workshop*/) { throw ExecutionRefused{}; }
#endif

Engine::Engine(Machine& machine, Host& host, const Notebook& notebook)
    : heap_(machine.heap()),
      symbols_(machine.symbols()),
      heap_pages_(machine.memory().space(memory::Space::heap)),
      code_pages_(machine.memory().space(memory::Space::code)),
      workshop_(make_workshop(machine, host, notebook)),
      exchange_(workshop_->memory.exchange()),
      backend_(make_backend(*workshop_)),
      first_translation_(workshop_->memory.end()) {
  exchange_.next_remembered = exchange_.remembered.data();
  exchange_.heap_entry = workshop_->heap_home = heap_pages_.common_entry();
  if (machine.options().writes_perf_map) {
    perf_map_ = std::make_unique<PerfMap>(machine);
    workshop_->watcher = std::bind_front(&PerfMap::add, perf_map_.get());
  }
}

Engine::~Engine() = default;

Code Engine::entry(CodeAddress address) {
  Code& code = starts_[TargetCache::key(address, from_evaluator)];
  if (code == nullptr) code = backend_->translate_entry(address);
  return code;
}

Code Engine::cached(std::uint32_t key, const auto& translate) {
  Code& code = starts_[key];
  if (code == nullptr) code = translate();
  exchange_.targets.row(key) = {key, code};
  return code;
}

Code Engine::landing(ReturnWord word) {
  return cached(TargetCache::key(word.address(), TargetCache::returning),
                [&] { return backend_->translate_landing(word); });
}

Code Engine::cache_procedure(CodeAddress entry, unsigned argument_count) {
  return cached(TargetCache::key(entry, argument_count),
                [&] { return backend_->translate_procedure(entry, argument_count); });
}

void Engine::note_change(CodeAddress first, std::uint64_t words) {
  has_changed_ = has_changed_ || workshop_->graph.overlaps(first, words);
}

bool Engine::is_full() const {
  return workshop_->memory.used_bytes() + workshop_->catalogue.bytes() + workshop_->graph.bytes() >
         cap_bytes;
}

void Engine::drop_code() {
  workshop_->memory.truncate(first_translation_);
  workshop_->graph.clear();
  workshop_->catalogue = Catalogue{};
  exchange_.heap_entry = workshop_->heap_home = heap_pages_.common_entry();
  starts_.clear();
  has_changed_ = false;
}

void Engine::remember_cells() {
  const std::uint64_t* end = std::exchange(exchange_.next_remembered, exchange_.remembered.data());
  for (const std::uint64_t* cell = exchange_.remembered.data(); cell != end; ++cell) {
    if ((*cell & Exchange::global_mark) != 0) {
      symbols_.remember(static_cast<Cell>(*cell - Exchange::global_mark));
    } else {
      heap_.remember(HeapAddress{*cell}, 1);
    }
  }
}

void Engine::complete_record(const SideExit& exit) {
  for (const Slot& slot : workshop_->catalogue.slots(exit.context)) {
    if (slot.is_stored) continue;
    exchange_.record[slot.index] = slot.is_constant ? Value::from_bits(slot.detail)
                                   : slot.word != nowhere
                                       ? exchange_.words[slot.word]
                                       : Value::try_small_flonum(exchange_.doubles[slot.unboxed]);
  }
}

// `entry` is what all the pages must have, or zero if the first may decide that.
bool Engine::has_pages(const Slot& slot, Value pointer, std::uintptr_t& entry) const {
  for (unsigned left = slot.readable; left != 0; left &= left - 1) {
    const unsigned granule = std::countr_zero(left);
    const auto* table = (slot.writable >> granule & 1) != 0
                            ? heap_pages_.table<memory::Access::write>()
                            : heap_pages_.table<memory::Access::read>();
    const std::uintptr_t found =
        table[(pointer.bits() + granule * granule_size) >> heap_pages_.page_shift()];
    if (found == 0 || (entry != 0 && found != entry)) return false;
    entry = found;
  }
  return true;
}

// An instruction that has not failed has confirmed the types that its guards would have.
bool Engine::prepare_sequel(const SideExit& exit, const Value* record) {
  const std::uint64_t code_page =
      static_cast<std::uint64_t>(exit.address) >> code_pages_.page_shift();
  if (exit.sequel_context.is_code_mapped &&
      code_pages_.table<memory::Access::read>()[code_page] == 0) {
    return false;
  }
  std::uintptr_t entry = workshop_->heap_home;
  for (const Slot& slot : workshop_->catalogue.slots(exit.sequel_context)) {
    const Value value = record[slot.index];
    if (!has_pages(slot, value, entry)) return false;
    if (slot.word != nowhere) exchange_.words[slot.word] = value;
    if (slot.unboxed != nowhere) exchange_.doubles[slot.unboxed] = value.as_small_flonum();
  }
  exchange_.heap_entry = entry;
  return true;
}

}  // namespace mtvm::vm::native

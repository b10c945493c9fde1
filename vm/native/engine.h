#pragma once

// One machine's native code: making it, finding it, dropping it, and carrying the machine's state
// between it and C++. vm/evaluator/tiering.h decides when.
//
// Whatever translates may throw ExecutionRefused, std::bad_alloc and StoreError. The engine is then
// good only for being destroyed, once native code has left.

#include <unordered_map>

#include "memory/space/paged_space.h"
#include "vm/machine.h"
#include "vm/native/backend.h"

namespace mtvm::vm::native {

class PerfMap;

class Engine {
 public:
  Engine(Machine& machine, Host& host, const Notebook& notebook);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] Exchange& exchange() const { return exchange_; }
  SideExit& exit(ExitId id) { return workshop_->catalogue[id]; }

  // These translate what they lack. The first starts with every register in the record; the next
  // two also fill the TargetCache.
  Code entry(CodeAddress address);
  Code landing(ReturnWord word);
  [[nodiscard]] bool has_cached(CodeAddress entry, unsigned argument_count) const {
    const std::uint32_t key = TargetCache::key(entry, argument_count);
    return exchange_.targets.row(key).key == key;
  }
  Code cache_procedure(CodeAddress entry, unsigned argument_count);
  Code replace(SideExit& exit, const Note& note) { return backend_->replace(exit, note); }

  // Native code never changes by itself. When its bytecode has changed, or it has grown past its
  // cap, or the frames have left home, all of it must be dropped before any runs again.
  void note_change(CodeAddress first, std::uint64_t words);
  [[nodiscard]] bool is_outdated() const {
    return has_changed_ || workshop_->heap_home != heap_pages_.common_entry();
  }
  [[nodiscard]] bool is_full() const;
  void drop_code();

  // Runs from the Exchange's target until the host says to leave.
  void run() { backend_->run(); }

  // C++ calls the first of these whenever native code calls out, and the second before it goes on.
  void take_remembered_cells() {
    if (exchange_.next_remembered != exchange_.remembered.data()) [[unlikely]] {
      remember_cells();
    }
  }
  void set_limits();
  // The same, after a primitive. Allocation only uses up a limit, which is then set at an exit.
  void update_limits() {
    if (*allocation_slot_ != exchange_.allocation_entry || remembered_count() != remembered_then_)
        [[unlikely]] {
      set_limits();
    }
  }
  // Writes to the record what only the places held at this exit.
  void complete_record(const SideExit& exit);
  // Fills the places for the exit's sequel. False if what that knows is no longer true.
  bool prepare_sequel(const SideExit& exit, const Value* record);

 private:
  void remember_cells();
  Code cached(std::uint32_t key, const auto& translate);
  [[nodiscard]] std::size_t remembered_count() const {
    return heap_.remembered().ranges().size() + symbols_.remembered_cells().size();
  }
  bool has_pages(const Slot& slot, Value pointer, std::uintptr_t& entry) const;

  Heap& heap_;
  SymbolSpace& symbols_;
  memory::PagedSpace& heap_pages_;
  memory::PagedSpace& code_pages_;
  std::unique_ptr<Workshop> workshop_;
  Exchange& exchange_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<PerfMap> perf_map_;
  Code first_translation_;
  std::unordered_map<std::uint32_t, Code> starts_;  // By the keys of the TargetCache.
  bool has_changed_ = false;
  // As they were when the limits were set: the table's entry for the nursery's top, and that count.
  const std::uintptr_t* allocation_slot_ = nullptr;
  std::size_t remembered_then_ = 0;
};

inline void Engine::set_limits() {
  const auto top = static_cast<std::uint64_t>(heap_.top());
  allocation_slot_ = heap_pages_.table<memory::Access::write>() + (top >> heap_pages_.page_shift());
  const std::uintptr_t entry = *allocation_slot_;
  const bool is_usable = workshop_->heap_home != 0 ? entry == workshop_->heap_home : entry != 0;
  const std::uint64_t limit = std::min(top + heap_pages_.bytes_left_in_page(top),
                                       static_cast<std::uint64_t>(heap_.nursery().checkpoint()));
  exchange_.allocation_entry = entry;
  exchange_.allocation_limit = is_usable ? limit / granule_size * granule_size : 0;
  remembered_then_ = remembered_count();
  exchange_.remembered_end =
      exchange_.remembered.data() + std::min({exchange_.remembered.size(), heap_.room_to_remember(),
                                              symbols_.room_to_remember()});
}

}  // namespace mtvm::vm::native

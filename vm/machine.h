#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vm/attention.h"
#include "vm/error.h"
#include "vm/spaces/heap.h"
#include "vm/spaces/symbol_space.h"

namespace mtvm::memory {
class PagedMemory;
}

namespace mtvm::vm {

class CodeSpace;
class Collector;
class Stack;
struct MachineOptions;

// One MT machine: four paged spaces, a collector and an evaluator. Machines share nothing.
class Machine {
 public:
  explicit Machine(const MachineOptions& options);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  Heap& heap() { return heap_; }
  SymbolSpace& symbols() { return symbols_; }
  Stack& stack() { return *stack_; }
  CodeSpace& code() { return *code_; }
  Collector& collector() { return *collector_; }
  memory::PagedMemory& memory() { return *memory_; }
  Attention& attention() { return attention_; }
  [[nodiscard]] const MachineOptions& options() const { return *options_; }

  // Runs a procedure on an empty stack; a primitive must not call this. May collect, which
  // invalidates every value that is not in a cell. Throws Uncaught, Exit, Interrupted, StoreError.
  Value call(Value procedure, std::span<const Value> arguments);

  // Instructions executed while observed.
  std::uint64_t& instructions() { return instructions_; }

  // The arguments of the primitive that was called last, which are there only while it runs. The
  // evaluator keeps them here for the scout.
  std::span<const Value>& primitive_arguments() { return primitive_arguments_; }

  void check_interrupt() { attention_.check_interrupt(); }

  // This machine's one State, made from `Machine&` at first use: open files, a random source.
  // Making one is an effect, so it ends a preview.
  template <class State>
  State& state() {
    return state_in<State>(states_);
  }
  // The same, but only for the preview that is open. It is for the scout's copy of some state.
  template <class State>
  State& preview_state() {
    return state_in<State>(preview_states_);
  }

  // Exists for as long as a preview is open, and then puts back what the scout changed outside
  // pages. Meanwhile, what has been asked of `attention` waits.
  class PreviewBookmark {
   public:
    explicit PreviewBookmark(Machine& machine);
    PreviewBookmark(const PreviewBookmark&) = delete;
    PreviewBookmark& operator=(const PreviewBookmark&) = delete;
    ~PreviewBookmark();

   private:
    struct Saved;
    Machine& machine_;
    std::unique_ptr<const Saved> saved_;
  };

 private:
  using States = std::vector<std::shared_ptr<void>>;

  template <class State>
  State& state_in(States& states) {
    static const std::size_t index = next_state_index();
    if (index >= states.size() || !states[index]) [[unlikely]] {
      if (&states == &states_ && heap_.is_previewed()) memory::end_preview();
      add_state(states, index, std::make_shared<State>(*this));
    }
    return *static_cast<State*>(states[index].get());
  }
  static std::size_t next_state_index();
  static void add_state(States& states, std::size_t index, std::shared_ptr<void> state);

  std::unique_ptr<const MachineOptions> options_;
  std::unique_ptr<memory::PagedMemory> memory_;
  Attention attention_;
  Heap heap_;
  SymbolSpace symbols_;
  std::unique_ptr<Stack> stack_;
  std::unique_ptr<CodeSpace> code_;
  std::unique_ptr<Collector> collector_;
  std::uint64_t instructions_ = 0;
  std::span<const Value> primitive_arguments_;
  States states_;
  States preview_states_;
};

}  // namespace mtvm::vm

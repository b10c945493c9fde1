#pragma once

// All that the evaluator does out of line: unusual operands, calls that need their arguments
// rearranged, moves between stack pages, safe points, and raising errors.

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "vm/bytecode/opcode.h"
#include "vm/error.h"
#include "vm/evaluator/registers.h"
#include "vm/machine.h"
#include "vm/primitives/primitive.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {

// The arguments of a call, laid out as a primitive takes them.
class ArgumentList {
 public:
  // Makes room for `count` arguments, which `add` must then supply before the next safe point.
  void start(Heap& heap, std::size_t count) {
    count_ = 0;
    is_long_ = count > max_register_arguments;
    if (is_long_) cells_.back() = heap.allocate(Header{Kind::vector, count});
  }
  void add(Heap& heap, Value argument) {
    if (count_ < max_register_arguments) cells_[count_] = argument;
    if (is_long_) heap.initialize(field_address(cells_.back(), count_), argument);
    ++count_;
  }
  void assign(Heap& heap, std::span<const Value> arguments) {
    start(heap, arguments.size());
    for (const Value argument : arguments) add(heap, argument);
  }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::span<const Value> cells() const {
    return {cells_.data(), is_long_ ? cells_.size() : count_};
  }

 private:
  std::array<Value, max_register_arguments + 1> cells_{};
  std::size_t count_ = 0;
  bool is_long_ = false;
};

class SlowPaths {
 public:
  explicit SlowPaths(Machine& machine) : machine_(machine) {}

  // The procedure that errors are passed to: Scheme's `raise`. Without one they are uncaught.
  void set_raise(Cell procedure) { raise_ = procedure; }

  // An Effect::machine primitive ends in a tail call by filling in `pending_arguments` and
  // returning what `tail_call` gives.
  ArgumentList& pending_arguments() { return pending_arguments_; }
  Value tail_call(Value procedure) {
    pending_procedure_ = procedure;
    return Value::absent();
  }

  // Hears of each instruction of an observed machine before it runs.
  using Tracer = std::function<void(CodeAddress, Opcode)>;
  Tracer& tracer() { return tracer_; }

  // For the evaluator.
  Registers& registers() { return registers_; }
  void prepare_start(Value procedure, std::span<const Value> arguments);
  void prepare_raise(const Error& error);
  void make_pending_call();
  // Does the instruction at `registers().pc`. May fault on any space, collect and throw.
  [[gnu::noinline]] void step();
  [[nodiscard]] bool has_finished() const { return registers_.pc == nullptr; }
  [[nodiscard]] Value result() const { return result_; }

 private:
  void call_fallback(Opcode opcode);
  void make_object();
  void push_record();
  void call_closure(Value procedure, std::size_t count);
  Value call_primitive(const Primitive& primitive, std::size_t count);
  unsigned arrange_arguments(std::size_t count, std::size_t required, bool has_rest);
  void enter(CodeAddress body, unsigned live);
  void attend(unsigned live);
  void return_value(Value value);
  void underflow();
  void go_to(CodeAddress address);
  [[nodiscard]] bool needs_attention() const {
    return reinterpret_cast<std::uintptr_t>(registers_.frame) > machine_.attention().limit();
  }
  void count_stack(std::size_t cells) {
    memory::Pager& pager = machine_.stack().pager();
    if (pager.observed()) pager.counters().accesses += cells;
  }
  [[noreturn]] void fail_arity(Value procedure, std::size_t count);
  std::string message_of(const Error& error);

  Machine& machine_;
  Registers registers_{};
  Value result_ = Value::unspecified();
  Tracer tracer_;
  std::optional<Cell> raise_;
  Value pending_procedure_ = Value::absent();
  ArgumentList pending_arguments_;
  const Primitive* called_primitive_ = nullptr;  // While one runs as a procedure.
  std::array<const Primitive*, opcode_traits.size()> fallbacks_{};
};

// These run from `slow.registers()` until the outermost procedure returns.
void evaluate_plain(Machine& machine, SlowPaths& slow);
void evaluate_observed(Machine& machine, SlowPaths& slow);

}  // namespace mtvm::vm

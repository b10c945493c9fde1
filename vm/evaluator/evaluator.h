#pragma once

// An instruction has two implementations. Its step (steps/) is the common case, inlined into one
// `switch` (dispatch.h). When the step gives up, this class does the instruction, whatever the
// case:
//
//   evaluator.cpp   runs from C++, and turns exceptions into calls of Scheme's `raise`
//   slow_paths.cpp  unusual operands, moves between stack pages, and safe points
//   calls.cpp       case-lambda, rest lists, long argument lists and calls of primitives
//   primitives.cpp  `apply`, `call/cc` and multiple values
//
// The scout (scout.h) runs the same steps and slow paths ahead of the program, and so does
// Tiering (tiering.h) for what native code leaves to them.

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "vm/bytecode/opcode.h"
#include "vm/code/entry_point.h"
#include "vm/evaluator/registers.h"
#include "vm/evaluator/scout.h"
#include "vm/machine.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {

class Tiering;

// The part of the evaluator that changes as it runs. The scout borrows it, and puts it back.
struct Activity {
  bool is_dispatching_ =
      false;                  // Whether a `switch` is running, or a slow path that it has called.
  bool is_counting_ = false;  // Whether the observed `switch` is the one.
  Registers registers_{};
  Value result_ = Value::unspecified();
  Value tail_procedure_ = Value::absent();
  std::size_t tail_argument_count_ = 0;
  const Primitive* called_primitive_ = nullptr;  // While one runs as a procedure.
};

class Evaluator : private Activity {
 public:
  explicit Evaluator(Machine& machine);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  // See Machine::call.
  Value run(Value procedure, std::span<const Value> arguments);

  // The procedure that errors are passed to: Scheme's `raise`. Without one they are uncaught.
  void set_raise(Cell procedure) { raise_ = procedure; }

  // An Effect::machine primitive ends in a tail call by returning what one of these gives.
  Value tail_call(Value procedure, Value argument);
  // The arguments are `argument(0)`, `argument(1)` and so on, until one is absent. Each is asked
  // for before its register is overwritten. `count()` is asked for only if they do not fit in
  // registers. The primitive must not have touched the stack.
  template <class Argument, class Count>
  Value tail_call(Value procedure, Argument argument, Count count) {
    tail_procedure_ = procedure;
    tail_argument_count_ = put_arguments(argument, count);
    return Value::absent();
  }

  // Hears of each opcode of an observed machine before it runs, and returns the one to run: the
  // same, or the unfused one to hear of every instruction, which makes more stack accesses.
  using Tracer = std::function<Opcode(CodeAddress, Opcode)>;
  Tracer& tracer() { return tracer_; }

 private:
  friend class Scout;
  friend class Tiering;

  // These run from `registers_` until the outermost procedure returns.
  void run_plain();
  void run_observed();
  template <memory::Observation observation>
  [[gnu::flatten, gnu::noinline]] void dispatch();
  [[nodiscard]] bool has_finished() const { return registers_.pc == nullptr; }

  void check_registers(const Registers& registers) const;
  void push_place();
  Value prepare_raise(const Error& error);
  std::string message_of(const Error& error);

  // Does the instruction at `registers_.pc`, whose unfused opcode this is. May fault on any space,
  // collect and throw.
  [[gnu::noinline]] void slow_step(Opcode opcode);
  template <Opcode opcode>
  static void slow_path(Evaluator& evaluator);
  template <Opcode opcode>
  void call_fallback();
  // What that calls, for an opcode that names a primitive.
  static Primitive::Function general_function(Opcode opcode);
  void access_empty_cell(Instruction instruction);
  void notice_observation();
  void make_object();
  void push_record();
  void underflow();

  // These may collect, and leave `registers_` at the next instruction to run.
  // For a call, the record holds `count` arguments, laid out as for a primitive.
  void call_closure(Value procedure, std::size_t count);
  void finish_call();
  void call(Value procedure, EntryPoint entry, std::size_t count);
  void enter(CodeAddress body, unsigned live);
  void return_at_safe_point(Value value);

  template <class Argument, class Count>
  std::size_t put_arguments(Argument argument, Count count);
  EntryPoint entry_of(Value procedure);
  [[noreturn]] static void fail_to_call(Value value);
  static unsigned argument_registers(std::size_t count) {
    return static_cast<unsigned>(std::min<std::size_t>(count, max_register_arguments + 1));
  }
  unsigned arrange_arguments(std::size_t count, std::size_t required, bool has_rest);
  Value call_primitive(const Primitive& primitive, std::size_t count);
  void make_room(unsigned live);
  // A safe point: the top record holds `live` values, and C++ holds none.
  void attend(unsigned live);
  void return_value(Value value);
  void go_to(CodeAddress address);
  [[nodiscard]] bool needs_attention() const {
    return machine_.attention().is_needed_at(registers_.record);
  }
  void count_stack(std::size_t cells) {
    if (stack_pager_.observed()) stack_pager_.counters().accesses += cells;
  }

  Machine& machine_;
  Stack& stack_ = machine_.stack();
  CodeSpace& code_ = machine_.code();
  memory::Pager& stack_pager_ = stack_.pager();
  Tracer tracer_;
  std::optional<Cell> raise_;
  Scout scout_{machine_, *this};
  std::unique_ptr<Tiering> tiering_;  // Null with --native off.
};

// Lays the arguments out in the top record as a primitive takes them, and returns their number.
template <class Argument, class Count>
std::size_t Evaluator::put_arguments(Argument argument, Count count) {
  Value* record = registers_.record;
  std::size_t index = 0;
  Value next = argument(0);
  for (; !next.is_absent() && index < max_register_arguments; next = argument(++index)) {
    record[index] = next;
  }
  if (!next.is_absent()) [[unlikely]] {
    Heap& heap = machine_.heap();
    const Value all = heap.allocate(Header{Kind::vector, count()});
    heap.write_bytes(payload_address(all), std::as_bytes(std::span{record, index}));
    for (; !next.is_absent(); next = argument(++index)) {
      heap.initialize(field_address(all, index), next);
    }
    record[max_register_arguments] = all;
  }
  count_stack(argument_registers(index));
  return index;
}

}  // namespace mtvm::vm

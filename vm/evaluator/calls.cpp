// Calls that cannot go straight to a body: those from C++, case-lambda, rest and long argument
// lists, primitives.

#include <algorithm>

#include "vm/code/clause.h"
#include "vm/evaluator/evaluator.h"

namespace mtvm::vm {

// The record holds `count` arguments, laid out as for a primitive. An absent procedure stands for
// the pending call. Flattening saves a twelfth of the instructions of a loop of `apply`.
[[gnu::flatten]] void Evaluator::call_closure(Value procedure, std::size_t count) {
  for (;;) {
    if (procedure.is_absent()) {
      procedure = pending_procedure_;
      count = take_pending_arguments();
    }
    if (!procedure.is_procedure()) {
      throw Error("expected a procedure to call, got", {procedure}, ErrorKind::not_a_procedure);
    }
    Clause clause = clause_for(machine_, procedure, count);
    if (!clause.exists()) fail_arity(machine_, procedure, count);
    if (clause.primitive == nullptr) {
      const unsigned parameters = arrange_arguments(count, clause.least, clause.has_rest());
      registers_.frame[parameters] = procedure;
      return enter(clause.body(), parameters + 1);
    }
    const Value value = call_primitive(*clause.primitive, count);
    if (!value.is_absent()) return return_at_safe_point(value);
    procedure = value;
  }
}

// Puts them in the record, and says how many there are.
std::size_t Evaluator::take_pending_arguments() {
  // A primitive may have been called where no more than its own arguments fit.
  if (needs_attention()) {
    make_room(0);
    machine_.check_interrupt();  // `apply` may apply itself for ever.
  }
  std::ranges::copy(pending_arguments_.cells(), registers_.frame);
  count_stack(pending_arguments_.cells().size());
  return pending_arguments_.size();
}

Value Evaluator::call_primitive(const Primitive& primitive, std::size_t count) {
  // A copy, because the primitive may touch the stack.
  std::array<Value, max_register_arguments + 1> arguments;
  for (std::size_t index = 0; index < std::min(count, arguments.size()); ++index) {
    arguments[index] = registers_.frame[index];
  }
  machine_.stack().suspend(registers_.frame, 0);
  called_primitive_ = &primitive;
  const Value value = primitive.function(machine_, arguments.data(), count);
  called_primitive_ = nullptr;
  registers_.frame = machine_.stack().resume();
  return value;
}

// Puts the arguments as the body wants them, and says how many registers they take.
unsigned Evaluator::arrange_arguments(std::size_t count, std::size_t required, bool has_rest) {
  Heap& heap = machine_.heap();
  Value* frame = registers_.frame;
  const Rest arguments{machine_, frame, 0, count};
  Value rest = Value::null();
  for (std::size_t index = count; index > required; --index) {
    rest = heap.cons(arguments[index - 1], rest);
  }
  count_stack(std::min<std::size_t>(count - required, max_register_arguments) + 1);

  const std::size_t parameters = required + (has_rest ? 1 : 0);
  if (parameters <= max_register_arguments) {
    if (has_rest) frame[required] = rest;
    return static_cast<unsigned>(parameters);
  }
  const Value packed = heap.allocate(Header{Kind::vector, parameters});
  for (std::size_t index = 0; index < parameters; ++index) {
    heap.initialize(field_address(packed, index), index < required ? arguments[index] : rest);
  }
  frame[0] = packed;
  return 1;
}

void Evaluator::go_to(CodeAddress address) {
  registers_.pc = machine_.code().read(address, 0);
  registers_.code_bias =
      reinterpret_cast<std::uintptr_t>(registers_.pc) - static_cast<std::uint32_t>(address);
}

void Evaluator::enter(CodeAddress body, unsigned live) {
  if (needs_attention()) {
    make_room(live);
    attend(live);
  }
  go_to(body);
}

void Evaluator::return_value(Value value) {
  const ReturnWord word{registers_.frame[-1]};
  registers_.frame[-1] = value;
  registers_.frame -= word.distance();
  count_stack(2);
  go_to(word.address());
}

void Evaluator::return_at_safe_point(Value value) {
  registers_.frame[0] = value;
  if (needs_attention()) attend(1);
  return_value(registers_.frame[0]);
}

}  // namespace mtvm::vm

// The general path of a call. A step only enters a body that takes the arguments as they are, so
// this has later clauses of a case-lambda, rest lists, long argument lists and primitives.

#include <algorithm>

#include "memory/check.h"
#include "vm/evaluator/evaluator.h"

namespace mtvm::vm {

[[gnu::flatten]] void Evaluator::call_closure(Value procedure, std::size_t count) {
  call(procedure, entry_of(procedure), count);
}

// The step has pushed the record, put the closure after the arguments, and noted the call's place.
[[gnu::flatten]] void Evaluator::finish_call() {
  const std::size_t count = registers_.argument_count;
  call(registers_.record[count], decode_entry(code_, registers_.address(), registers_.pc), count);
}

EntryPoint Evaluator::entry_of(Value procedure) {
  if (!procedure.is_procedure()) fail_to_call(procedure);
  return first_entry(machine_, procedure);
}

[[gnu::noinline]] void Evaluator::fail_to_call(Value value) {
  throw Error("expected a procedure to call, got", {value}, ErrorKind::not_a_procedure);
}

// The loop goes round when a primitive, such as `apply`, ends in a tail call.
void Evaluator::call(Value procedure, EntryPoint entry, std::size_t count) {
  for (;;) {
    entry = entry_accepting(code_, entry, count);
    if (!entry.exists()) fail_arity(machine_, procedure, count);
    if (entry.primitive == nullptr) {
      const unsigned parameters = arrange_arguments(count, entry.least, entry.has_rest());
      registers_.record[parameters] = procedure;
      return enter(entry.body(), parameters + 1);
    }
    const Value value = call_primitive(*entry.primitive, count);
    if (!value.is_absent()) return return_at_safe_point(value);
    procedure = tail_procedure_;
    count = tail_argument_count_;
    entry = entry_of(procedure);
  }
}

// The primitive reads its arguments from the record.
Value Evaluator::call_primitive(const Primitive& primitive, std::size_t count) {
  if (needs_attention() && primitive.effect == Effect::machine) [[unlikely]] {
    // A tail call may have more arguments than the caller left room for.
    make_room(argument_registers(count));
    machine_.check_interrupt();  // `apply` may apply itself for ever.
  }
  stack_.suspend(registers_.record, 0);
  called_primitive_ = &primitive;
  machine_.primitive_arguments() = {registers_.record, argument_registers(count)};
  const Value value = stack_pager_.is_previewed()
                          ? call_in_preview(machine_, primitive, registers_.record, count)
                          : primitive.function(machine_, registers_.record, count);
  called_primitive_ = nullptr;
  MTVM_CHECK(!value.is_absent() || primitive.effect == Effect::machine,
             "only an Effect::machine primitive makes a tail call");
  if (!value.is_absent() && primitive.effect == Effect::machine)
    registers_.record = stack_.resume();
  return value;
}

Value Evaluator::tail_call(Value procedure, Value argument) {
  registers_.record = stack_.resume();
  return tail_call(
      procedure, [=](std::size_t index) { return index == 0 ? argument : Value::absent(); },
      [] { return std::size_t{1}; });
}

// Puts the arguments as the body wants them, and says how many registers they take.
unsigned Evaluator::arrange_arguments(std::size_t count, std::size_t required, bool has_rest) {
  Heap& heap = machine_.heap();
  Value* record = registers_.record;
  const Rest arguments{machine_, record, 0, count};
  Value rest = Value::null();
  for (std::size_t index = count; index > required; --index) {
    rest = heap.cons(arguments[index - 1], rest);
  }
  count_stack(std::min<std::size_t>(count - required, max_register_arguments) + 1);

  const std::size_t parameters = required + (has_rest ? 1 : 0);
  if (parameters <= max_register_arguments) [[likely]] {
    if (has_rest) record[required] = rest;
    return static_cast<unsigned>(parameters);
  }
  const Value packed = heap.allocate(Header{Kind::vector, parameters});
  for (std::size_t index = 0; index < parameters; ++index) {
    heap.initialize(field_address(packed, index), index < required ? arguments[index] : rest);
  }
  record[0] = packed;
  return 1;
}

void Evaluator::go_to(CodeAddress address) {
  registers_.pc = code_.read(address, 0);
  registers_.code_bias =
      reinterpret_cast<std::uintptr_t>(registers_.pc) - static_cast<std::uint32_t>(address);
}

void Evaluator::enter(CodeAddress body, unsigned live) {
  if (needs_attention()) [[unlikely]] {
    make_room(live);
    attend(live);
  }
  go_to(body);
}

void Evaluator::return_value(Value value) {
  const ReturnWord word{registers_.record[-1]};
  if (word.is_dead_end()) [[unlikely]] {
    MTVM_VERIFY(stack_pager_.is_previewed(), "only the scout returns to a procedure that failed");
    memory::end_preview();
  }
  registers_.record[-1] = value;
  registers_.record -= word.distance();
  count_stack(2);
  go_to(word.address());
}

void Evaluator::return_at_safe_point(Value value) {
  registers_.record[0] = value;
  if (needs_attention()) [[unlikely]] {
    attend(1);
  }
  return_value(registers_.record[0]);
}

}  // namespace mtvm::vm

// Calls that cannot go straight to a body: those from C++, case-lambda, rest and long argument
// lists, primitives.

#include <algorithm>

#include "vm/evaluator/slow_paths.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {

Value Machine::call(Value procedure, std::span<const Value> arguments) {
  auto& slow = state<SlowPaths>();
  slow.prepare_start(procedure, arguments);
  for (;;) {
    try {
      slow.make_pending_call();
      if (slow.has_finished()) return slow.result();
      if (heap_.pager().observed()) {
        evaluate_observed(*this, slow);
      } else {
        evaluate_plain(*this, slow);
      }
      return slow.result();
    } catch (const Error& error) {
      slow.prepare_raise(error);
    }
  }
}

void SlowPaths::prepare_start(Value procedure, std::span<const Value> arguments) {
  machine_.stack().reset(Value::boolean(false));
  machine_.code().suspend(CodeSpace::underflow_stub);
  pending_arguments_.assign(machine_.heap(), arguments);
  pending_procedure_ = procedure;
  called_primitive_ = nullptr;
}

void SlowPaths::make_pending_call() {
  registers_.frame = machine_.stack().resume();
  call_closure(Value::absent(), 0);
}

// The record holds `count` arguments, laid out as for a primitive. An absent procedure stands for
// the pending call.
void SlowPaths::call_closure(Value procedure, std::size_t count) {
  Stack& stack = machine_.stack();
  for (;;) {
    if (procedure.is_absent()) {
      procedure = pending_procedure_;
      count = pending_arguments_.size();
      // A primitive may have been called where no more than its own arguments fit.
      if (needs_attention()) {
        stack.suspend(registers_.frame, 0);
        stack.make_room();
        registers_.frame = stack.resume();
      }
      std::ranges::copy(pending_arguments_.cells(), registers_.frame);
      count_stack(pending_arguments_.cells().size());
    }
    if (!procedure.is_procedure()) throw Error("expected a procedure to call, got", {procedure});

    CodeAddress address = machine_.heap().header(procedure).code();
    const Instruction* entry = machine_.code().read(address);
    while (static_cast<Convention>(entry->b) != Convention::primitive) {
      const std::size_t required = entry[1].data().bits();
      const bool has_rest = static_cast<Convention>(entry->b) == Convention::rest;
      if (count == required || (has_rest && count > required)) {
        const unsigned parameters = arrange_arguments(count, required, has_rest);
        registers_.frame[parameters] = procedure;
        return enter(address + traits(Opcode::Entry).words, parameters + 1);
      }
      if (entry->address() == 0) fail_arity(procedure, count);
      address = CodeAddress{entry->address()};
      entry = machine_.code().read(address);
    }

    const Primitive& primitive =
        machine_.code().primitive(static_cast<std::uint16_t>(entry[1].data().bits()));
    if (!primitive.accepts(count)) fail_arity(procedure, count);
    const Value value = call_primitive(primitive, count);
    if (!value.is_absent()) {
      registers_.frame[0] = value;
      if (needs_attention()) attend(1);
      return return_value(registers_.frame[0]);
    }
    procedure = value;
  }
}

Value SlowPaths::call_primitive(const Primitive& primitive, std::size_t count) {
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
unsigned SlowPaths::arrange_arguments(std::size_t count, std::size_t required, bool has_rest) {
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

}  // namespace mtvm::vm

// The instructions whose steps gave up, and the stack's side of calls and returns.

#include <array>

#include "vm/evaluator/evaluator.h"
#include "vm/gc/collector.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm {

// Calls the primitive that the opcode names, with arguments rebuilt from its format.
template <Opcode opcode>
void Evaluator::call_fallback() {
  constexpr OpcodeTraits format = traits(opcode);
  static const Primitive::Function function = find_primitive(traits(opcode).primitive).function;
  const Instruction* pc = registers_.pc;
  Value* frame = registers_.frame;

  std::array<Value, 4> arguments;
  std::size_t count = 0;
  arguments[count++] = frame[format.writes() ? pc->b : pc->a];
  if (format.has(Feature::data_word)) arguments[count++] = Header{pc[1].data()}.record_type();
  if (format.has(Feature::wide_value)) arguments[count++] = pc->immediate();
  if (format.has(Feature::small_fixnum)) arguments[count++] = Value::fixnum(pc->small());
  if (!format.writes() && format.fields[1] == 'r') arguments[count++] = frame[pc->b];
  if (format.fields[2] == 'r') arguments[count++] = frame[pc->c];
  const Value value = function(machine_, arguments.data(), count);

  if (format.writes()) {
    frame[pc->a] = value;
    count_stack(1);
  }
  const bool jumps = format.branches() && value.is_true() == (pc->d != 0);
  registers_.pc += jumps ? pc->offset : static_cast<int>(format.words);
}

void Evaluator::slow_step(Opcode opcode) {
  // One copy for each opcode, so that its format is read when compiling.
  static constexpr std::array<void (Evaluator::*)(), opcode_traits.size()> fallbacks{
#define MTVM_OPCODE(name, format, primitive) &Evaluator::call_fallback<Opcode::name>,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
  };

  const Instruction instruction = *registers_.pc;
  machine_.stack().suspend(registers_.frame);
  if (opcode == Opcode::Entry) {
    // The fast path has made the call, noted where from, and put the closure after the arguments.
    call_closure(registers_.frame[registers_.argument_count], registers_.argument_count);
    return;
  }
  machine_.code().suspend(registers_.address());
  switch (opcode) {
    using enum Opcode;
    case Global:
    case SetGlobal: {
      const Value name = machine_.code().origin(registers_.address()).variable;
      throw Error("unbound variable:", {name}, ErrorKind::unbound);
    }
    case Make:
    case Make1:
    case Make2:
    case Make3:
    case Make4: return make_object();
    case Call: push_record(); [[fallthrough]];
    case TailCall: return enter(CodeAddress{instruction.address()}, instruction.b);
    case CallClosure:
    case TailCallClosure: {
      const Value procedure = registers_.frame[instruction.c];
      if (opcode == CallClosure) push_record();
      return call_closure(procedure, instruction.b);
    }
    case SafePoint:
      push_record();
      attend(0);
      return return_value(Value::unspecified());
    case Underflow: return underflow();
    default: return (this->*fallbacks[static_cast<std::size_t>(opcode)])();
  }
}

void Evaluator::make_object() {
  Heap& heap = machine_.heap();
  const Instruction* pc = registers_.pc;
  const Value object = heap.allocate(Header{pc[1].data()});
  for (std::size_t index = 0; index < pc->c; ++index) {
    heap.initialize(field_address(object, index), registers_.frame[pc[2].listed_register(index)]);
  }
  registers_.frame[pc->a] = Value::pointer(object.address(), static_cast<Tag>(pc->b));
  count_stack(pc->c + 1U);
  registers_.pc += traits(Opcode::Make).words;
}

void Evaluator::push_record() {
  const std::size_t distance = registers_.pc->record_distance();
  registers_.frame += distance;
  registers_.frame[-1] = registers_.pc[1].data();
  machine_.stack().suspend(registers_.frame);
  count_stack(1);
  if (stack_pager_.observed()) stack_pager_.counters().allocations += distance;
}

void Evaluator::go_to(CodeAddress address) {
  registers_.pc = machine_.code().read(address, 0);
  registers_.code_bias =
      reinterpret_cast<std::uintptr_t>(registers_.pc) - static_cast<std::uint32_t>(address);
}

void Evaluator::attend(unsigned live) {
  Stack& stack = machine_.stack();
  stack.suspend(registers_.frame, live);
  if (machine_.attention().take(Attention::collection)) {
    machine_.collector().collect(Collector::Extent::due);
  }
  registers_.frame = stack.resume();
  machine_.check_interrupt();
}

void Evaluator::make_room(unsigned live) {
  Stack& stack = machine_.stack();
  stack.suspend(registers_.frame, live);
  stack.make_room();
  registers_.frame = stack.resume();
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

void Evaluator::underflow() {
  const Value value = registers_.frame[0];
  Stack& stack = machine_.stack();
  if (!stack.underflow()) {
    result_ = value;
    registers_.pc = nullptr;
    return;
  }
  registers_.frame = stack.resume();
  // A deep recursion may allocate all the way back without making a call.
  return_at_safe_point(value);
}

}  // namespace mtvm::vm

// The instructions whose steps gave up, moves between stack pages, and safe points.

#include <array>

#include "memory/check.h"
#include "vm/code/variables.h"
#include "vm/evaluator/evaluator.h"
#include "vm/gc/collector.h"
#include "vm/numbers/arithmetic.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm {
namespace {

// Arithmetic and comparison go straight to the functions that their primitives call, since those
// primitives are made for any number of arguments.
template <Opcode opcode>
Value apply_primitive_of(Machine& machine, const Value* arguments, std::size_t count) {
  if constexpr (opcode == Opcode::Add || opcode == Opcode::AddConstant) {
    return numbers::add(machine.heap(), arguments[0], arguments[1]);
  } else if constexpr (opcode == Opcode::Subtract) {
    return numbers::subtract(machine.heap(), arguments[0], arguments[1]);
  } else if constexpr (opcode == Opcode::Multiply) {
    return numbers::multiply(machine.heap(), arguments[0], arguments[1]);
  } else if constexpr (opcode == Opcode::Divide) {
    return numbers::divide(machine.heap(), arguments[0], arguments[1]);
  } else if constexpr (opcode == Opcode::IfLess) {
    return Value::boolean(std::is_lt(numbers::compare(machine.heap(), arguments[0], arguments[1])));
  } else if constexpr (opcode == Opcode::IfAtMost) {
    return Value::boolean(
        std::is_lteq(numbers::compare(machine.heap(), arguments[0], arguments[1])));
  } else if constexpr (opcode == Opcode::IfEqual) {
    return Value::boolean(numbers::are_equal(machine.heap(), arguments[0], arguments[1]));
  } else {
    static const Primitive::Function function = find_primitive(traits(opcode).primitive).function;
    return function(machine, arguments, count);
  }
}

}  // namespace

// Calls the primitive that the opcode names, with arguments rebuilt from its format.
template <Opcode opcode>
void Evaluator::call_fallback() {
  constexpr OpcodeTraits format = traits(opcode);
  const Instruction* pc = registers_.pc;
  Value* record = registers_.record;

  std::array<Value, 4> arguments;
  std::size_t count = 0;
  arguments[count++] = record[format.writes() ? pc->b : pc->a];
  if (format.has(Feature::data_word)) arguments[count++] = Header{pc[1].data()}.record_type();
  if (format.has(Feature::wide_value)) arguments[count++] = pc->immediate();
  if (format.has(Feature::small_fixnum)) arguments[count++] = Value::fixnum(pc->small());
  if (!format.writes() && format.fields[1] == 'r') arguments[count++] = record[pc->b];
  if (format.fields[2] == 'r') arguments[count++] = record[pc->c];
  const Value value = apply_primitive_of<opcode>(machine_, arguments.data(), count);

  if (format.writes()) {
    record[pc->a] = value;
    count_stack(1);
  }
  const bool jumps = format.branches() && value.is_true() == (pc->d != 0);
  registers_.pc += jumps ? pc->offset : static_cast<int>(format.words);
}

// Does a Global or a SetGlobal whose cell is unbound.
void Evaluator::access_empty_cell(Instruction instruction) {
  const Cell cell{instruction.address()};
  const Value value = machine_.state<Variables>().value_behind(cell);
  if (value == Value::unbound()) {
    const Value name = code_.origin(registers_.address()).variable;
    throw Error("unbound variable:", {name}, ErrorKind::unbound);
  }
  if (unfused(instruction.opcode) == Opcode::Global) {
    registers_.record[instruction.a] = value;
  } else {
    machine_.symbols().store(cell, registers_.record[instruction.a]);
  }
  count_stack(1);
  registers_.pc += traits(Opcode::Global).words;
}

// A primitive may make the machine observed. The plain `switch` does not look for that, so the rest
// of the run takes place here, and it then finds the run finished.
void Evaluator::notice_observation() {
  if (stack_pager_.observed() && !is_counting_) [[unlikely]] {
    is_counting_ = true;
    run_observed();
  }
}

template <Opcode opcode>
void Evaluator::slow_path(Evaluator& evaluator) {
  using enum Opcode;
  const Registers& registers = evaluator.registers_;
  evaluator.stack_.suspend(registers.record);
  if (opcode == Entry) {
    evaluator.finish_call();
    return evaluator.notice_observation();
  }
  const Instruction instruction = *registers.pc;
  evaluator.code_.suspend(registers.address());
  if constexpr (!traits(opcode).primitive.empty()) {
    evaluator.call_fallback<opcode>();
  } else if (opcode == Global || opcode == SetGlobal) {
    evaluator.access_empty_cell(instruction);
  } else if (traits(opcode).has(Feature::register_list)) {
    evaluator.make_object();
  } else if (opcode == Call || opcode == TailCall) {
    if (opcode == Call) evaluator.push_record();
    evaluator.enter(CodeAddress{instruction.address()}, instruction.b);
  } else if (opcode == CallClosure || opcode == TailCallClosure) {
    const Value procedure = registers.record[instruction.c];
    if (opcode == CallClosure) evaluator.push_record();
    evaluator.call_closure(procedure, instruction.b);
    evaluator.notice_observation();
  } else if (opcode == SafePoint) {
    evaluator.push_record();
    evaluator.attend(0);
    evaluator.return_value(Value::unspecified());
  } else {
    MTVM_VERIFY(opcode == Underflow, "the other steps never give up");
    evaluator.underflow();
  }
}

void Evaluator::slow_step(Opcode opcode) {
  // One copy for each opcode, so that its format is read when compiling.
  static constexpr std::array<void (*)(Evaluator&), opcode_traits.size()> slow_paths{
#define MTVM_OPCODE(name, format, primitive) &slow_path<Opcode::name>,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
  };
  slow_paths[static_cast<std::size_t>(opcode)](*this);
}

Primitive::Function Evaluator::general_function(Opcode opcode) {
  static constexpr std::array<Primitive::Function, opcode_traits.size()> functions{
#define MTVM_OPCODE(name, format, primitive) &apply_primitive_of<Opcode::name>,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
  };
  return functions[static_cast<std::size_t>(opcode)];
}

void Evaluator::make_object() {
  Heap& heap = machine_.heap();
  const Instruction* pc = registers_.pc;
  const Value object = heap.allocate(Header{pc[1].data()});
  for (std::size_t index = 0; index < pc->c; ++index) {
    heap.initialize(field_address(object, index), registers_.record[pc[2].listed_register(index)]);
  }
  registers_.record[pc->a] = Value::pointer(object.address(), static_cast<Tag>(pc->b));
  count_stack(pc->c + 1U);
  registers_.pc += traits(Opcode::Make).words;
}

void Evaluator::push_record() {
  const std::size_t distance = registers_.pc->record_distance();
  registers_.record += distance;
  registers_.record[-1] = registers_.pc[1].data();
  stack_.suspend(registers_.record);
  count_stack(1);
  if (stack_pager_.observed()) stack_pager_.counters().allocations += distance;
}

void Evaluator::attend(unsigned live) {
  stack_.suspend(registers_.record, live);
  if (machine_.attention().take(Attention::collection)) {
    machine_.collector().collect(Collector::Extent::due);
  }
  registers_.record = stack_.resume();
  machine_.check_interrupt();
}

void Evaluator::make_room(unsigned live) {
  stack_.suspend(registers_.record, live);
  stack_.make_room();
  registers_.record = stack_.resume();
}

void Evaluator::underflow() {
  const Value value = registers_.record[0];
  if (!stack_.underflow()) {
    result_ = value;
    registers_.pc = nullptr;
    return;
  }
  registers_.record = stack_.resume();
  // A deep recursion may allocate all the way back without making a call.
  return_at_safe_point(value);
}

}  // namespace mtvm::vm

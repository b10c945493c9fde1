#pragma once

// Jumps, calls and returns.

#include <array>

#include "vm/evaluator/steps/processor.h"
#include "vm/primitives/primitive.h"

namespace mtvm::vm::steps {

Flow step(Is<Jump>, auto& cpu) { return cpu.jump(); }
Flow step(Is<FarJump>, auto& cpu) { return cpu.transfer(cpu.pc()->address()); }
Flow step(Is<Loop>, auto& cpu) { return cpu.needs_attention() ? Flow::next : cpu.jump(); }

Flow step(Is<Call>, auto& cpu) {
  const std::size_t distance = cpu.pc()->record_distance();
  if (cpu.needs_attention(distance)) return Flow::slow;
  const std::uint32_t target = cpu.pc()->address();
  cpu.push_record(distance);
  return cpu.transfer(target);
}
Flow step(Is<TailCall>, auto& cpu) {
  return cpu.needs_attention() ? Flow::slow : cpu.transfer(cpu.pc()->address());
}

Flow enter_closure(auto& cpu, Value closure) {
  const std::uint8_t count = cpu.pc()->b;
  cpu.set(count, closure);
  return cpu.enter(Header{cpu.load(untagged(closure, Tag::closure))}.code(), count);
}
Flow step(Is<CallClosure>, auto& cpu) {
  const Value closure = cpu.c();
  const std::size_t distance = cpu.pc()->record_distance();
  if (seldom(!closure.is_procedure()) || cpu.needs_attention(distance)) return Flow::slow;
  cpu.push_record(distance);
  return enter_closure(cpu, closure);
}
Flow step(Is<TailCallClosure>, auto& cpu) {
  const Value closure = cpu.c();
  if (seldom(!closure.is_procedure()) || cpu.needs_attention()) return Flow::slow;
  return enter_closure(cpu, closure);
}

Flow step(Is<Return>, auto& cpu) {
  const ReturnWord word{cpu.get(-1)};
  cpu.set(-1, cpu.a());
  cpu.pop_record(word.distance());
  return cpu.transfer(static_cast<std::uint64_t>(word.address()));
}

Flow step(Is<SafePoint>, auto& /*cpu*/) { return Flow::slow; }
Flow step(Is<Underflow>, auto& /*cpu*/) { return Flow::slow; }
Flow step(Is<Entry>, auto& /*cpu*/) { return Flow::slow; }

Flow call_primitive(auto& cpu, const Value* arguments, std::size_t count) {
  cpu.suspend();
  Machine& machine = cpu.machine();
  const Primitive& primitive = machine.code().primitive(cpu.pc()->primitive());
  machine.primitive_arguments() = {arguments, count};
  return cpu.result(primitive.function(machine, arguments, count));
}
Flow step(Is<Primitive1>, auto& cpu) { return call_primitive(cpu, std::array{cpu.b()}.data(), 1); }
Flow step(Is<Primitive2>, auto& cpu) {
  return call_primitive(cpu, std::array{cpu.b(), cpu.c()}.data(), 2);
}
Flow step(Is<Primitive3>, auto& cpu) {
  return call_primitive(cpu, std::array{cpu.b(), cpu.c(), cpu.get(cpu.pc()->d)}.data(), 3);
}
Flow step(Is<PrimitiveN>, auto& cpu) {
  return call_primitive(cpu, cpu.get_run(cpu.pc()->b, cpu.pc()->c), cpu.pc()->c);
}

}  // namespace mtvm::vm::steps

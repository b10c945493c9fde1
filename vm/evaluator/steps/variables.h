#pragma once

// Steps that move values between registers, globals, and the fields of closures and boxes.

#include <bit>

#include "vm/evaluator/steps/processor.h"

namespace mtvm::vm::steps {

Flow step(Is<Move>, auto& cpu) { return cpu.result(cpu.b()); }
Flow step(Is<Constant>, auto& cpu) { return cpu.result(cpu.pc()->immediate()); }
Flow step(Is<LongConstant>, auto& cpu) { return cpu.result(cpu.data()); }
Flow step(Is<Nothing>, auto& /*cpu*/) { return Flow::next; }
Flow step(Is<Clear>, auto& cpu) {
  for (std::uint32_t mask = cpu.pc()->address(); mask != 0; mask &= mask - 1) {
    cpu.set(cpu.pc()->a + std::countr_zero(mask), Value::fixnum(0));
  }
  return Flow::next;
}

Flow step(Is<Global>, auto& cpu) {
  const Value value = cpu.load_global();
  return seldom(value == Value::unbound()) ? Flow::slow : cpu.result(value);
}
Flow step(Is<SetGlobal>, auto& cpu) {
  Value& contents = cpu.global();
  if (seldom(contents == Value::unbound()) && cpu.pc()->b == 0) return Flow::slow;
  cpu.machine().symbols().overwrite(Cell{cpu.pc()->address()}, contents, cpu.a());
  return Flow::next;
}

std::uint64_t displaced(auto& cpu, Value base) {
  return base.bits() + cpu.pc()->immediate().bits();
}
Flow step(Is<Load>, auto& cpu) { return cpu.result(cpu.load(displaced(cpu, cpu.b()))); }
Flow step(Is<Store>, auto& cpu) { return cpu.store(displaced(cpu, cpu.a()), cpu.b()); }
Flow step(Is<Initialize>, auto& cpu) {
  Value* cell = cpu.new_cells(displaced(cpu, cpu.a()), 1);
  *cell = cpu.b();
  return Flow::next;
}

}  // namespace mtvm::vm::steps

#pragma once

// Steps that take any value, or need only its bits: types, equivalence and characters.

#include <array>

#include "vm/data/equivalence.h"
#include "vm/evaluator/steps/processor.h"

namespace mtvm::vm::steps {

Flow step(Is<IfFalse>, auto& cpu) { return cpu.branch(cpu.a().is_false()); }
Flow step(Is<IfSymbol>, auto& cpu) { return cpu.branch(cpu.a().is_symbol()); }
Flow step(Is<IfCharacter>, auto& cpu) { return cpu.branch(cpu.a().is_character()); }
Flow step(Is<IfProcedure>, auto& cpu) { return cpu.branch(cpu.a().is_procedure()); }

Flow step(Is<IfSame>, auto& cpu) { return cpu.branch(cpu.a() == cpu.b()); }
Flow step(Is<IfSameAs>, auto& cpu) { return cpu.branch(cpu.a() == cpu.data()); }
Flow step(Is<IfEqv>, auto& cpu) {
  const Value left = cpu.a();
  const Value right = cpu.b();
  if (seldom(left.is_object()) && right.is_object() && left != right) return Flow::slow;
  return cpu.branch(left == right);
}
Flow step(Is<IfAlike>, auto& cpu) {
  const Value left = cpu.a();
  const Value right = cpu.b();
  if (!left.is_pointer() || !right.is_pointer()) return cpu.branch(left == right);
  cpu.suspend();
  const std::array arguments{left, right};
  cpu.machine().primitive_arguments() = arguments;
  return cpu.branch(is_equal(cpu.machine(), left, right));
}

Flow step(Is<IfSameCharacter>, auto& cpu) {
  const Value left = cpu.a();
  const Value right = cpu.b();
  if (seldom(!left.is_character() || !right.is_character())) return Flow::slow;
  return cpu.branch(left == right);
}
Flow step(Is<CharacterCode>, auto& cpu) {
  const Value character = cpu.b();
  if (seldom(!character.is_character())) return Flow::slow;
  return cpu.result(Value::fixnum(character.as_character()));
}

}  // namespace mtvm::vm::steps

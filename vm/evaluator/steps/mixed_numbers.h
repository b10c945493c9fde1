#pragma once

// A second try, before the slow path, at arithmetic on a fixnum and an immediate double. It stands
// once, after the `switch`: inside each step it cost loops of integers 1 to 3% more instructions.

#include <functional>
#include <utility>

#include "vm/evaluator/steps/numbers.h"

namespace mtvm::vm::steps {

// Large fixnums might be rounded, and so are not tried.
constexpr bool are_mixed(Value left, Value right) {
  const Value exact = left.is_fixnum() ? left : right;
  const Value inexact = left.is_fixnum() ? right : left;
  return inexact.is_small_flonum() && exact.is_fixnum() &&
         std::in_range<std::int32_t>(exact.as_fixnum());
}
constexpr double as_double(Value number) {
  return number.is_fixnum() ? static_cast<double>(number.as_fixnum()) : number.as_small_flonum();
}

template <class Operation>
Flow mixed_arithmetic(auto& cpu, Value left, Value right) {
  const bool is_error = std::is_same_v<Operation, std::divides<>> && right == Value::fixnum(0);
  if (!are_mixed(left, right) || is_error) return Flow::slow;
  return flonum_result(cpu, Operation{}(as_double(left), as_double(right)));
}
template <class Relation>
Flow mixed_comparison(auto& cpu, Value left, Value right) {
  if (!are_mixed(left, right)) return Flow::slow;
  return cpu.branch(Relation{}(as_double(left), as_double(right)));
}

Flow mixed_step(Opcode opcode, auto& cpu) {
  switch (opcode) {
    case Add: return mixed_arithmetic<std::plus<>>(cpu, cpu.b(), cpu.c());
    case AddConstant: return mixed_arithmetic<std::plus<>>(cpu, cpu.b(), cpu.pc()->immediate());
    case Subtract: return mixed_arithmetic<std::minus<>>(cpu, cpu.b(), cpu.c());
    case Multiply: return mixed_arithmetic<std::multiplies<>>(cpu, cpu.b(), cpu.c());
    case Divide: return mixed_arithmetic<std::divides<>>(cpu, cpu.b(), cpu.c());
    case IfEqual: return mixed_comparison<std::equal_to<>>(cpu, cpu.a(), cpu.b());
    case IfLess: return mixed_comparison<std::less<>>(cpu, cpu.a(), cpu.b());
    case IfAtMost: return mixed_comparison<std::less_equal<>>(cpu, cpu.a(), cpu.b());
    default: return Flow::slow;
  }
}

}  // namespace mtvm::vm::steps

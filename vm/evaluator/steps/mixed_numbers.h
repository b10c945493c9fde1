#pragma once

// Arithmetic on a fixnum and an immediate double, and division that leaves no remainder. It stands
// once, after the `switch`. Inside each step it cost loops of integers 1 to 3% more instructions;
// among the second tries, it cost loops of mixed arithmetic 10 to 20% of their time.

#include <functional>
#include <utility>

#include "vm/evaluator/steps/numbers.h"

namespace mtvm::vm::steps {

// Larger ones might be rounded as doubles, and so are not tried.
constexpr bool is_short_fixnum(Value value) {
  return value.is_fixnum() && std::in_range<std::int32_t>(value.as_fixnum());
}
constexpr bool are_mixed(Value left, Value right) {
  const Value exact = left.is_fixnum() ? left : right;
  const Value inexact = left.is_fixnum() ? right : left;
  return inexact.is_small_flonum() && is_short_fixnum(exact);
}
constexpr double as_double(Value number) {
  return number.is_fixnum() ? static_cast<double>(number.as_fixnum()) : number.as_small_flonum();
}

template <class Operation>
Flow mixed_arithmetic(auto& cpu, Value left, Value right) {
  if (!are_mixed(left, right)) return Flow::slow;
  return flonum_result(cpu, Operation{}(as_double(left), as_double(right)));
}
Flow mixed_division(auto& cpu, Value left, Value right) {
  if (right == Value::fixnum(0)) return Flow::slow;
  if (!are_fixnums(left, right)) return mixed_arithmetic<std::divides<>>(cpu, left, right);
  if (signed_bits(right) < 0 || signed_bits(left) % signed_bits(right) != 0) return Flow::slow;
  return cpu.result(Value::fixnum(signed_bits(left) / signed_bits(right)));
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
    case Divide: return mixed_division(cpu, cpu.b(), cpu.c());
    case IfEqual: return mixed_comparison<std::equal_to<>>(cpu, cpu.a(), cpu.b());
    case IfLess: return mixed_comparison<std::less<>>(cpu, cpu.a(), cpu.b());
    case IfAtMost: return mixed_comparison<std::less_equal<>>(cpu, cpu.a(), cpu.b());
    default: return Flow::slow;
  }
}

}  // namespace mtvm::vm::steps

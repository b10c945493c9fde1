#pragma once

// Second tries at arithmetic on boxed doubles and inexact complex numbers, with one another or with
// immediate numbers.

#include <bit>
#include <cmath>
#include <complex>
#include <functional>

#include "vm/evaluator/steps/mixed_numbers.h"

namespace mtvm::vm::steps {

enum class Shape : std::uint8_t { other, real, complex };
struct InexactOperand {
  Shape shape = Shape::other;
  double real = 0;
  double imaginary = 0;
};

InexactOperand inexact_operand(auto& cpu, Value value) {
  if (value.is_small_flonum() || is_short_fixnum(value)) return {Shape::real, as_double(value)};
  if (!value.is_object()) return {};
  const std::uint64_t address = untagged(value, Tag::object);
  const Value* granule = cpu.load_cells(address, 2);
  const Header header{granule[0]};
  const Value first = granule[1];
  if (header.is(Kind::flonum)) return {Shape::real, std::bit_cast<double>(first.bits())};
  if (!header.is(Kind::complex) || !first.is_small_flonum()) return {};
  const Value second = cpu.load(address + granule_size);
  if (!second.is_small_flonum()) return {};
  return {Shape::complex, first.as_small_flonum(), second.as_small_flonum()};
}

template <Kind kind>
Flow number_result(auto& cpu, auto... parts) {
  constexpr Header header{kind, sizeof...(parts)};
  if (!cpu.can_allocate(header.size_in_bytes())) return Flow::slow;
  const std::uint64_t address = cpu.allocate(header.size_in_bytes());
  Value* cell = cpu.new_cells(address, 1 + sizeof...(parts));
  *cell = header.cell();
  ((*++cell = parts), ...);
  return cpu.result(Value::pointer(HeapAddress{address}, Tag::object));
}
Flow inexact_result(auto& cpu, double number) {
  if (flonum_result(cpu, number) != Flow::slow) return Flow::next;
  return number_result<Kind::flonum>(cpu, Value::from_bits(std::bit_cast<std::uint64_t>(number)));
}
Flow inexact_result(auto& cpu, std::complex<double> number) {
  const Value real = Value::try_small_flonum(number.real());
  const Value imaginary = Value::try_small_flonum(number.imag());
  // Complex arithmetic may change a NaN's sign, which the slow path puts right.
  const bool has_nan = std::isunordered(number.real(), number.imag());
  if (seldom(has_nan || !real.is_small_flonum() || !imaginary.is_small_flonum())) return Flow::slow;
  return number_result<Kind::complex>(cpu, real, imaginary);
}

// As in vm/numbers/arithmetic.cpp, a real operand stays real.
template <class Operation>
Flow boxed_arithmetic(auto& cpu, Value left, Value right) {
  if (are_fixnums(left, right)) return Flow::slow;
  const InexactOperand x = inexact_operand(cpu, left);
  if (x.shape == Shape::other) return Flow::slow;
  const InexactOperand y = inexact_operand(cpu, right);
  if (y.shape == Shape::other) return Flow::slow;
  const std::complex<double> first{x.real, x.imaginary};
  const std::complex<double> second{y.real, y.imaginary};
  constexpr Operation operation;
  if (x.shape == Shape::real && y.shape == Shape::real) {
    return inexact_result(cpu, operation(x.real, y.real));
  }
  return inexact_result(cpu, x.shape == Shape::real   ? operation(x.real, second)
                             : y.shape == Shape::real ? operation(first, y.real)
                                                      : operation(first, second));
}

template <class Relation>
Flow boxed_comparison(auto& cpu, Value left, Value right) {
  const InexactOperand x = inexact_operand(cpu, left);
  if (x.shape != Shape::real) return Flow::slow;
  const InexactOperand y = inexact_operand(cpu, right);
  return y.shape != Shape::real ? Flow::slow : cpu.branch(Relation{}(x.real, y.real));
}

Flow second_try(Is<Add>, auto& cpu) { return boxed_arithmetic<std::plus<>>(cpu, cpu.b(), cpu.c()); }
Flow second_try(Is<AddConstant>, auto& cpu) {
  return boxed_arithmetic<std::plus<>>(cpu, cpu.b(), cpu.pc()->immediate());
}
Flow second_try(Is<Subtract>, auto& cpu) {
  return boxed_arithmetic<std::minus<>>(cpu, cpu.b(), cpu.c());
}
Flow second_try(Is<Multiply>, auto& cpu) {
  return boxed_arithmetic<std::multiplies<>>(cpu, cpu.b(), cpu.c());
}
Flow second_try(Is<Divide>, auto& cpu) {
  if (cpu.c() == Value::fixnum(0)) return Flow::slow;
  return boxed_arithmetic<std::divides<>>(cpu, cpu.b(), cpu.c());
}

Flow second_try(Is<IfEqual>, auto& cpu) {
  return boxed_comparison<std::equal_to<>>(cpu, cpu.a(), cpu.b());
}
Flow second_try(Is<IfLess>, auto& cpu) {
  return boxed_comparison<std::less<>>(cpu, cpu.a(), cpu.b());
}
Flow second_try(Is<IfAtMost>, auto& cpu) {
  return boxed_comparison<std::less_equal<>>(cpu, cpu.a(), cpu.b());
}

}  // namespace mtvm::vm::steps

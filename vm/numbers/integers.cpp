#include "vm/numbers/integers.h"

#include <cmath>
#include <numeric>

#include "vm/numbers/arithmetic.h"
#include "vm/numbers/gmp_numbers.h"
#include "vm/numbers/representation.h"

namespace mtvm::vm::numbers {
namespace {

// Makes integer operands exact, and the result inexact if one of them was.
class IntegerOperands {
 public:
  explicit IntegerOperands(Heap& heap) : heap_(heap) {}

  Value take(Value integer) {
    if (classify(heap_, integer).type <= Type::bignum) [[likely]] {
      return integer;
    }
    if (!is_integer(heap_, integer)) wrong_argument("an integer", integer);
    inexact_ = true;
    return to_exact(heap_, integer);
  }
  [[nodiscard]] bool are_inexact() const { return inexact_; }
  [[nodiscard]] Value result(Value exact) const {
    return inexact_ ? to_inexact(heap_, exact) : exact;
  }

 private:
  Heap& heap_;
  bool inexact_ = false;
};

using IntegerPair = std::pair<Integer, Integer>;

enum class Wanted : std::uint8_t { quotient, remainder, both };

// In these, a part that is not wanted comes back as zero.

template <Wanted wanted, class Word>
WithRemainder divide_words(Heap& heap, Word dividend, Word divisor, bool floor) {
  const Word quotient = dividend / divisor;
  const Word remainder = dividend - quotient * divisor;
  const bool adjust = floor && remainder != 0 && (remainder < 0) != (divisor < 0);
  return {wanted == Wanted::remainder ? zero
                                      : make_wide_integer(heap, adjust ? quotient - 1 : quotient),
          wanted == Wanted::quotient
              ? zero
              : make_wide_integer(heap, adjust ? remainder + divisor : remainder)};
}

template <Wanted wanted>
WithRemainder divide_bignums(Heap& heap, Value dividend, Value divisor, bool floor) {
  if (const auto x = wide_of(heap, dividend)) {
    if (const auto y = wide_of(heap, divisor)) return divide_words<wanted>(heap, *x, *y, floor);
  }
  if (wanted == Wanted::remainder && divisor.is_fixnum() && divisor.as_fixnum() > 0) {
    const Integer x{heap, dividend};
    const auto magnitude = static_cast<std::int64_t>(
        (floor ? mpz_fdiv_ui : mpz_tdiv_ui)(x, static_cast<std::uint64_t>(divisor.as_fixnum())));
    return {zero, Value::fixnum(!floor && x.sign() < 0 ? -magnitude : magnitude)};
  }
  if (wanted == Wanted::quotient && divisor.is_fixnum() && divisor.as_fixnum() > 0) {
    Integer x{heap, dividend};
    (floor ? mpz_fdiv_q_ui : mpz_tdiv_q_ui)(x, x, static_cast<std::uint64_t>(divisor.as_fixnum()));
    return {store(heap, x), zero};
  }
  const auto divide = [floor](IntegerPair& parts, mpz_srcptr x, mpz_srcptr y) {
    if (wanted == Wanted::quotient) (floor ? mpz_fdiv_q : mpz_tdiv_q)(parts.first, x, y);
    if (wanted == Wanted::remainder) (floor ? mpz_fdiv_r : mpz_tdiv_r)(parts.second, x, y);
    if (wanted == Wanted::both)
      (floor ? mpz_fdiv_qr : mpz_tdiv_qr)(parts.first, parts.second, x, y);
  };
  const auto [quotient, remainder] = compute<Integer, IntegerPair>(heap, divide, dividend, divisor);
  return {store(heap, quotient), store(heap, remainder)};
}

template <Wanted wanted>
WithRemainder divide_for(Heap& heap, Value dividend, Value divisor, Rounding rounding) {
  IntegerOperands operands{heap};
  const Value x = operands.take(dividend);
  const Value y = operands.take(divisor);
  if (y == zero) division_by_zero();
  const bool floor = rounding == Rounding::floor;
  const WithRemainder exact = x.is_fixnum() && y.is_fixnum()
                                  ? divide_words<wanted>(heap, x.as_fixnum(), y.as_fixnum(), floor)
                                  : divide_bignums<wanted>(heap, x, y, floor);
  if (exact.whole == zero && operands.are_inexact()) {
    const bool negative =
        std::signbit(to_double(heap, dividend)) != std::signbit(to_double(heap, divisor));
    return {make_real(heap, negative ? -0.0 : 0.0), operands.result(exact.remainder)};
  }
  return {operands.result(exact.whole), operands.result(exact.remainder)};
}

Value exact_common_divisor(Heap& heap, Value left, Value right) {
  if (left.is_fixnum() && right.is_fixnum()) {
    return make_wide_integer(heap, std::gcd(left.as_fixnum(), right.as_fixnum()));
  }
  return store(heap, compute<Integer>(heap, mpz_gcd, left, right));
}

double round_double(double real, Rounding rounding) {
  switch (rounding) {
    case Rounding::floor: return std::floor(real);
    case Rounding::truncate: return std::trunc(real);
    case Rounding::ceiling: return std::ceil(real);
    default: return std::rint(real);
  }
}

Value round_ratio(Heap& heap, Fraction ratio, Rounding rounding) {
  if (rounding == Rounding::floor || rounding == Rounding::truncate) {
    return integer_quotient(heap, ratio.numerator, ratio.denominator, rounding);
  }
  const auto [below, excess] =
      divide_integers(heap, ratio.numerator, ratio.denominator, Rounding::floor);
  if (rounding == Rounding::nearest_even) {
    const auto against_half = compare(heap, add(heap, excess, excess), ratio.denominator);
    if (std::is_lt(against_half) || (std::is_eq(against_half) && !is_odd(heap, below))) {
      return below;
    }
  }
  return add(heap, below, one);
}

}  // namespace

bool is_integer(Heap& heap, Value value) {
  const Type type = classify(heap, value).type;
  if (type != Type::flonum) return type <= Type::bignum;
  const double real = flonum_of(heap, value);
  return std::isfinite(real) && std::trunc(real) == real;
}

bool is_odd(Heap& heap, Value integer) {
  const Value exact = IntegerOperands{heap}.take(integer);
  return exact.is_fixnum() ? exact.as_fixnum() % 2 != 0 : heap.field(exact, 0).bits() % 2 != 0;
}

WithRemainder divide_integers(Heap& heap, Value dividend, Value divisor, Rounding rounding) {
  return divide_for<Wanted::both>(heap, dividend, divisor, rounding);
}

Value integer_quotient(Heap& heap, Value dividend, Value divisor, Rounding rounding) {
  return divide_for<Wanted::quotient>(heap, dividend, divisor, rounding).whole;
}

Value integer_remainder(Heap& heap, Value dividend, Value divisor, Rounding rounding) {
  return divide_for<Wanted::remainder>(heap, dividend, divisor, rounding).remainder;
}

Value greatest_common_divisor(Heap& heap, Value left, Value right) {
  IntegerOperands operands{heap};
  const Value x = operands.take(left);
  const Value y = operands.take(right);
  return operands.result(exact_common_divisor(heap, x, y));
}

Value least_common_multiple(Heap& heap, Value left, Value right) {
  IntegerOperands operands{heap};
  const Value x = operands.take(left);
  const Value y = operands.take(right);
  if (x == zero || y == zero) return operands.result(zero);
  const Value factor =
      integer_quotient(heap, x, exact_common_divisor(heap, x, y), Rounding::truncate);
  return operands.result(absolute(heap, multiply(heap, factor, y)));
}

WithRemainder exact_integer_root(Heap& heap, Value square) {
  const Number number = classify(heap, square);
  if (number.type > Type::bignum || sign_of(heap, number) < 0) {
    wrong_argument("an exact integer of 0 or more", square);
  }
  if (square.is_fixnum()) {
    const std::int64_t integer = square.as_fixnum();
    auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(integer)));
    if (root * root > integer) --root;  // Just below a large square, the double rounds up.
    return {Value::fixnum(root), Value::fixnum(integer - root * root)};
  }
  const auto [root, remainder] = compute<Integer, IntegerPair>(
      heap, [](IntegerPair& parts, mpz_srcptr x) { mpz_sqrtrem(parts.first, parts.second, x); },
      square);
  return {store(heap, root), store(heap, remainder)};
}

Value round_to_integer(Heap& heap, Value real, Rounding rounding) {
  const Number number = expect_real(heap, real);
  switch (number.type) {
    case Type::flonum: return make_real(heap, round_double(flonum_of(heap, real), rounding));
    case Type::ratio: return round_ratio(heap, fraction_of(heap, number), rounding);
    default: return real;
  }
}

}  // namespace mtvm::vm::numbers

// R7RS 6.2, with (scheme inexact) and (scheme complex).

#include <array>
#include <cmath>

#include "vm/numbers/arithmetic.h"
#include "vm/numbers/elementary.h"
#include "vm/numbers/integers.h"
#include "vm/numbers/notation.h"
#include "vm/numbers/representation.h"
#include "vm/primitives/arguments.h"
#include "vm/primitives/predicates.h"

namespace mtvm::vm {
namespace numbers {
namespace {

using Binary = Value (*)(Heap&, Value, Value);

template <Value (*function)(Heap&, Value)>
Value unary(Machine& machine, Value argument) {
  return function(machine.heap(), argument);
}

template <Binary function>
Value binary(Machine& machine, Value left, Value right) {
  return function(machine.heap(), left, right);
}

template <Binary operation>
Value fold_left(Heap& heap, Value first, Rest others) {
  for (const Value next : others) first = operation(heap, first, next);
  return first;
}

// `+` and `*`. Starting from the identity would make (+ -0.0) 0.0.
template <Binary operation, int identity>
Value accumulate(Machine& machine, Optional first, Rest others) {
  if (first.is_absent()) return Value::fixnum(identity);
  if (others.empty()) return expect_number(machine.heap(), first).value;
  return fold_left<operation>(machine.heap(), first, others);
}

Value difference(Machine& machine, Value first, Rest others) {
  if (others.empty()) return negate(machine.heap(), first);
  return fold_left<subtract>(machine.heap(), first, others);
}

Value division(Machine& machine, Value first, Rest others) {
  if (others.empty()) return divide(machine.heap(), one, first);
  return fold_left<divide>(machine.heap(), first, others);
}

// `gcd` and `lcm`.
template <Binary operation, int identity>
Value accumulate_divisors(Machine& machine, Optional first, Rest others) {
  if (first.is_absent()) return Value::fixnum(identity);
  if (others.empty()) return operation(machine.heap(), first, Value::fixnum(identity));
  return fold_left<operation>(machine.heap(), first, others);
}

Value square(Heap& heap, Value number) { return multiply(heap, number, number); }

Value all_equal(Machine& machine, Value first, Rest others) {
  return holds_in_chain(first, others,
                        [&](Value x, Value y) { return are_equal(machine.heap(), x, y); });
}

using OrderTest = bool (*)(std::partial_ordering) noexcept;
constexpr bool less(std::partial_ordering order) noexcept { return std::is_lt(order); }
constexpr bool greater(std::partial_ordering order) noexcept { return std::is_gt(order); }
constexpr bool not_greater(std::partial_ordering order) noexcept { return std::is_lteq(order); }
constexpr bool not_less(std::partial_ordering order) noexcept { return std::is_gteq(order); }

template <OrderTest test>
Value all_ordered(Machine& machine, Value first, Rest others) {
  return holds_in_chain(first, others,
                        [&](Value x, Value y) { return test(compare(machine.heap(), x, y)); });
}

template <OrderTest test>
bool against_zero(Heap& heap, Value real) {
  return test(real.is_fixnum() ? real.as_fixnum() <=> 0 : compare(heap, real, zero));
}

// One step of `min` or `max`. Inexactness and NaN are contagious.
template <OrderTest better>
Value better_of(Heap& heap, Value left, Value right) {
  if (left.is_fixnum() && right.is_fixnum()) {
    return better(right.as_fixnum() <=> left.as_fixnum()) ? right : left;
  }
  const Number x = expect_real(heap, left);
  const Number y = expect_real(heap, right);
  if (x.type != Type::flonum && y.type != Type::flonum) {
    return better(compare(heap, right, left)) ? right : left;
  }
  const double first = to_double(heap, x);
  const double second = to_double(heap, y);
  return make_real(heap, std::isnan(second) || better(second <=> first) ? second : first);
}

template <OrderTest better>
Value extreme(Machine& machine, Value first, Rest others) {
  return fold_left<better_of<better>>(machine.heap(), expect_real(machine.heap(), first).value,
                                      others);
}

template <Type last>
bool has_type_up_to(Heap& heap, Value value) {
  return classify(heap, value).type <= last;
}

bool is_rational(Heap& heap, Value value) {
  const Type type = classify(heap, value).type;
  return type == Type::flonum ? std::isfinite(flonum_of(heap, value)) : type <= Type::ratio;
}

bool is_natural(Heap& heap, Value value) {
  const Number number = classify(heap, value);
  return number.type <= Type::bignum && sign_of(heap, number) >= 0;
}

template <bool exact>
bool has_exactness(Heap& heap, Value number) {
  return is_exact(heap, expect_number(heap, number)) == exact;
}

bool is_zero(Heap& heap, Value number) { return are_equal(heap, number, zero); }
bool is_even(Heap& heap, Value integer) { return !is_odd(heap, integer); }

// `category` is FP_NAN or FP_INFINITE.
template <int category>
bool has_part_of_class(Heap& heap, Value number) {
  const auto matches = [&](Value part) {
    return classify(heap, part).type == Type::flonum &&
           std::fpclassify(flonum_of(heap, part)) == category;
  };
  const auto [real, imaginary] = rectangular_of(heap, expect_number(heap, number));
  return matches(real) || matches(imaginary);
}

bool is_finite(Heap& heap, Value number) {
  return !has_part_of_class<FP_INFINITE>(heap, number) && !has_part_of_class<FP_NAN>(heap, number);
}

Value as_values(Heap& heap, WithRemainder parts) {
  return heap.make_object(Kind::values, std::array{parts.whole, parts.remainder});
}

template <Rounding rounding>
Value quotient_and_remainder(Machine& machine, Value dividend, Value divisor) {
  return as_values(machine.heap(), divide_integers(machine.heap(), dividend, divisor, rounding));
}

template <Rounding rounding>
Value quotient_only(Machine& machine, Value dividend, Value divisor) {
  return integer_quotient(machine.heap(), dividend, divisor, rounding);
}

template <Rounding rounding>
Value remainder_only(Machine& machine, Value dividend, Value divisor) {
  return integer_remainder(machine.heap(), dividend, divisor, rounding);
}

Value root_and_remainder(Heap& heap, Value integer) {
  return as_values(heap, exact_integer_root(heap, integer));
}

template <Rounding rounding>
Value rounded(Machine& machine, Value real) {
  return round_to_integer(machine.heap(), real, rounding);
}

template <Value Fraction::*part>
Value part_of_fraction(Heap& heap, Value rational) {
  if (!is_rational(heap, rational)) wrong_argument("a rational number", rational);
  const Value exact = to_exact(heap, rational);
  const Value result = fraction_of(heap, classify(heap, exact)).*part;
  return exact == rational ? result : to_inexact(heap, result);
}

template <Value Rectangular::*part>
Value part_of_complex(Heap& heap, Value number) {
  return rectangular_of(heap, expect_number(heap, number)).*part;
}

Value logarithm_in_base(Machine& machine, Value number, Optional base) {
  Heap& heap = machine.heap();
  if (base.is_absent()) return logarithm(heap, number);
  // These are exact at powers of the base, where a quotient of logarithms is not: (log 1000 10).
  if ((base == Value::fixnum(2) || base == Value::fixnum(10)) && is_rational(heap, number)) {
    const double real = to_double(heap, number);
    if (real > 0 && std::isnormal(real)) {
      return make_real(heap, base == Value::fixnum(2) ? std::log2(real) : std::log10(real));
    }
  }
  const Value natural = logarithm(heap, number);
  return divide(heap, natural, logarithm(heap, base));
}

Value arc_tangent_or_angle(Machine& machine, Value y, Optional x) {
  return x.is_absent() ? arc_tangent(machine.heap(), y) : angle_of_point(machine.heap(), x, y);
}

unsigned expect_radix(Value radix) {
  if (radix.is_absent()) return 10;
  if (!is_fixnum_below(radix, 37) || radix.as_fixnum() < 2) {
    wrong_argument("a radix from 2 to 36", radix);
  }
  return static_cast<unsigned>(radix.as_fixnum());
}

Value number_to_string(Machine& machine, Value number, Optional radix) {
  std::string text;
  format_number(text, machine.heap(), number, expect_radix(radix));
  return make_string(machine.heap(), text);
}

Value string_to_number(Machine& machine, Value string, Optional radix) {
  Heap& heap = machine.heap();
  const Text text = text_of(heap, string);
  const unsigned base = expect_radix(radix);
  // A long string is copied out of the heap only as far as it looks like a number.
  for (std::uint64_t length = 4096; length < text.length; length *= 2) {
    if (!may_begin_number(to_utf8(heap, text.slice(0, length)), base)) return Value::boolean(false);
  }
  return parse_number(heap, to_utf8(heap, text), base).value_or(Value::boolean(false));
}

}  // namespace
}  // namespace numbers

PrimitiveTable numbers_primitives() {
  using namespace numbers;
  using library::base;
  constexpr Effect pure = Effect::foldable;
  static constexpr auto table = all_confined(std::array{
      predicate<truth_of<has_type_up_to<Type::complex>>>("number?", base, Effect::none),
      predicate<truth_of<has_type_up_to<Type::complex>>>("complex?", base, Effect::none),
      predicate<truth_of<has_type_up_to<Type::flonum>>>("real?", base, Effect::none)
          .with(Shortcut::accepts_integers),
      predicate<truth_of<is_rational>>("rational?", base, Effect::none)
          .with(Shortcut::accepts_integers),
      predicate<truth_of<is_integer>>("integer?", base, Effect::none)
          .with(Shortcut::accepts_integers),
      predicate<truth_of<has_type_up_to<Type::bignum>>>("exact-integer?", base, Effect::none)
          .with(Shortcut::accepts_integers),
      predicate<truth_of<has_type_up_to<Type::ratio>>>("exact-rational?", library::extras,
                                                       Effect::none),
      predicate<truth_of<is_natural>>("exact-nonnegative-integer?", library::extras, Effect::none),
      predicate<truth_of<has_exactness<true>>>("exact?", base, pure),
      predicate<truth_of<has_exactness<false>>>("inexact?", base, pure),
      predicate<truth_of<is_finite>>("finite?", library::inexact, pure),
      predicate<truth_of<has_part_of_class<FP_INFINITE>>>("infinite?", library::inexact, pure),
      predicate<truth_of<has_part_of_class<FP_NAN>>>("nan?", library::inexact, pure),

      predicate<all_equal>("=", base, pure).as(Intrinsic::equal).with(Trait::quick),
      predicate<all_ordered<less>>("<", base, pure).as(Intrinsic::less).with(Trait::quick),
      predicate<all_ordered<greater>>(">", base, pure).as(Intrinsic::greater).with(Trait::quick),
      predicate<all_ordered<not_greater>>("<=", base, pure)
          .as(Intrinsic::at_most)
          .with(Trait::quick),
      predicate<all_ordered<not_less>>(">=", base, pure).as(Intrinsic::at_least).with(Trait::quick),
      predicate<truth_of<is_zero>>("zero?", base, pure).as(Intrinsic::is_zero),
      predicate<truth_of<against_zero<greater>>>("positive?", base, pure)
          .as(Intrinsic::is_positive),
      predicate<truth_of<against_zero<less>>>("negative?", base, pure).as(Intrinsic::is_negative),
      predicate<truth_of<is_odd>>("odd?", base, pure)
          .with(Shortcut::is_odd)
          .composed_of(Intrinsic::is_false, Intrinsic::is_even),
      predicate<truth_of<is_even>>("even?", base, pure).as(Intrinsic::is_even),
      primitive<extreme<greater>>("max", base, pure).with(Shortcut::maximum),
      primitive<extreme<less>>("min", base, pure).with(Shortcut::minimum),

      primitive<accumulate<add, 0>>("+", base, pure).as(Intrinsic::add).with(Trait::quick),
      primitive<accumulate<multiply, 1>>("*", base, pure)
          .as(Intrinsic::multiply)
          .with(Trait::quick),
      primitive<difference>("-", base, pure).as(Intrinsic::subtract).with(Trait::quick),
      primitive<division>("/", base, pure).as(Intrinsic::divide).with(Trait::quick),
      primitive<unary<absolute>>("abs", base, pure).with(Shortcut::absolute),
      primitive<unary<square>>("square", base, pure).with(Shortcut::square),

      primitive<quotient_and_remainder<Rounding::floor>>("floor/", base),
      primitive<quotient_only<Rounding::floor>>("floor-quotient", base, pure),
      primitive<remainder_only<Rounding::floor>>("floor-remainder", base, pure),
      primitive<quotient_and_remainder<Rounding::truncate>>("truncate/", base),
      primitive<quotient_only<Rounding::truncate>>("truncate-quotient", base, pure),
      primitive<remainder_only<Rounding::truncate>>("truncate-remainder", base, pure),
      primitive<quotient_only<Rounding::truncate>>("quotient", base, pure),
      primitive<remainder_only<Rounding::truncate>>("remainder", base, pure),
      primitive<remainder_only<Rounding::floor>>("modulo", base, pure),
      primitive<accumulate_divisors<greatest_common_divisor, 0>>("gcd", base, pure),
      primitive<accumulate_divisors<least_common_multiple, 1>>("lcm", base, pure),
      primitive<unary<root_and_remainder>>("exact-integer-sqrt", base),

      primitive<unary<part_of_fraction<&Fraction::numerator>>>("numerator", base, pure),
      primitive<unary<part_of_fraction<&Fraction::denominator>>>("denominator", base, pure),
      primitive<rounded<Rounding::floor>>("floor", base, pure),
      primitive<rounded<Rounding::ceiling>>("ceiling", base, pure),
      primitive<rounded<Rounding::truncate>>("truncate", base, pure),
      primitive<rounded<Rounding::nearest_even>>("round", base, pure),

      primitive<binary<power>>("expt", base, pure),
      primitive<unary<square_root>>("sqrt", library::inexact, pure).with(Shortcut::square_root),
      primitive<unary<exponential>>("exp", library::inexact, pure),
      primitive<logarithm_in_base>("log", library::inexact, pure),
      primitive<unary<sine>>("sin", library::inexact, pure),
      primitive<unary<cosine>>("cos", library::inexact, pure),
      primitive<unary<tangent>>("tan", library::inexact, pure),
      primitive<unary<arc_sine>>("asin", library::inexact, pure),
      primitive<unary<arc_cosine>>("acos", library::inexact, pure),
      primitive<arc_tangent_or_angle>("atan", library::inexact, pure),

      primitive<binary<make_rectangular>>("make-rectangular", library::complex, pure),
      primitive<binary<make_polar>>("make-polar", library::complex, pure),
      primitive<unary<part_of_complex<&Rectangular::real>>>("real-part", library::complex, pure),
      primitive<unary<part_of_complex<&Rectangular::imaginary>>>("imag-part", library::complex,
                                                                 pure),
      primitive<unary<magnitude>>("magnitude", library::complex, pure),
      primitive<unary<angle>>("angle", library::complex, pure),

      primitive<unary<to_inexact>>("inexact", base, pure).with(Shortcut::to_inexact),
      primitive<unary<to_exact>>("exact", base, pure),
      primitive<unary<to_inexact>>("exact->inexact", library::extras, pure)
          .with(Shortcut::to_inexact),
      primitive<unary<to_exact>>("inexact->exact", library::extras, pure),
      primitive<number_to_string>("number->string", base),
      primitive<string_to_number>("string->number", base),
  });
  return table;
}

}  // namespace mtvm::vm

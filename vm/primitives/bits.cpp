// The core of SRFI 151; frontend/scheme/library/bits.scm has the rest. Integers behave as two's
// complement.

#include <array>
#include <bit>
#include <functional>

#include "vm/numbers/arithmetic.h"
#include "vm/numbers/gmp_numbers.h"
#include "vm/numbers/representation.h"
#include "vm/primitives/arguments.h"

namespace mtvm::vm {
namespace numbers {
namespace {

Integer load_bits(Heap& heap, Value integer) {
  return {heap, expect_exact_integer(heap, integer).value};
}

using OnIntegers = void (*)(mpz_ptr, mpz_srcptr, mpz_srcptr);

template <class OnWords, OnIntegers on_integers>
[[gnu::noinline]] Value combine_bits(Heap& heap, Value left, Value right) {
  if (const auto y = wide_of(heap, expect_exact_integer(heap, right).value)) {
    if (const auto x = wide_of(heap, left)) return make_wide_integer(heap, OnWords{}(*x, *y));
  }
  Integer bits{heap, left};
  on_integers(bits, bits, Integer{heap, right});
  return store(heap, bits);
}

template <class OnWords, OnIntegers on_integers, int identity>
Value bitwise(Machine& machine, Optional first, Rest others) {
  if (first.is_absent()) return Value::fixnum(identity);
  Value result = expect_exact_integer(machine.heap(), first).value;
  for (const Value next : others) {
    result = result.is_fixnum() && next.is_fixnum()
                 ? Value::from_bits(OnWords{}(result.bits(), next.bits()))
                 : combine_bits<OnWords, on_integers>(machine.heap(), result, next);
  }
  return result;
}

Value bitwise_not(Machine& machine, Value integer) {
  if (integer.is_fixnum()) return Value::fixnum(~integer.as_fixnum());
  return subtract(machine.heap(), Value::fixnum(-1),
                  expect_exact_integer(machine.heap(), integer).value);
}

// Turns a bignum into the largest fixnum of its sign. No integer has that many bits, so as a shift
// or an index it has the same effect.
std::int64_t clamp_bit_count(Heap& heap, Value count) {
  const Number number = expect_exact_integer(heap, count);
  return count.is_fixnum() ? count.as_fixnum() : sign_of(heap, number) * Value::max_fixnum;
}

Value arithmetic_shift(Machine& machine, Value integer, Value count) {
  Heap& heap = machine.heap();
  const std::int64_t places = clamp_bit_count(heap, count);
  if (integer.is_fixnum()) {
    const std::int64_t word = integer.as_fixnum();
    if (places <= 0 || word == 0) return Value::fixnum(word >> std::min(std::abs(places), 63L));
  }
  if (const auto wide = wide_of(heap, expect_exact_integer(heap, integer).value)) {
    if (places < 0) return make_wide_integer(heap, *wide >> std::min(-places, 127L));
    if (places < 128 && *wide << places >> places == *wide) {
      return make_wide_integer(heap, *wide << places);
    }
  }
  Integer bits = load_bits(heap, integer);
  if (places < 0) {
    mpz_fdiv_q_2exp(bits, bits, -places);
  } else {
    check_integer_bits(static_cast<double>(bits.bits() + places));
    check_previewed_limbs(heap, places / limb_bits);
    mpz_mul_2exp(bits, bits, places);
  }
  return store(heap, bits);
}

// The bits that differ from the sign.
std::uint64_t significant_word(Value fixnum) {
  const std::int64_t word = fixnum.as_fixnum();
  return static_cast<std::uint64_t>(word < 0 ? ~word : word);
}
Integer significant_bits(Heap& heap, Value integer) {
  Integer bits = load_bits(heap, integer);
  if (bits.sign() < 0) mpz_com(bits, bits);
  return bits;
}

Value bit_count(Machine& machine, Value integer) {
  return from_size(integer.is_fixnum() ? std::popcount(significant_word(integer))
                                       : mpz_popcount(significant_bits(machine.heap(), integer)));
}

Value integer_length(Machine& machine, Value integer) {
  return from_size(integer.is_fixnum() ? std::bit_width(significant_word(integer))
                                       : significant_bits(machine.heap(), integer).bits());
}

// Negation does not move the lowest set bit, so it can be found in the magnitude.
std::uint64_t lowest_set_bit(Heap& heap, Value bignum) {
  std::uint64_t index = 0;
  while (heap.field(bignum, index).bits() == 0) ++index;
  return index * limb_bits + std::countr_zero(heap.field(bignum, index).bits());
}

Value first_set_bit(Machine& machine, Value integer) {
  if (expect_exact_integer(machine.heap(), integer).type == Type::bignum) {
    return from_size(lowest_set_bit(machine.heap(), integer));
  }
  return Value::fixnum(integer == zero ? -1 : std::countr_zero(integer.bits() >> Value::tag_bits));
}

Value is_bit_set(Machine& machine, Value index, Value integer) {
  Heap& heap = machine.heap();
  const std::int64_t place = clamp_bit_count(heap, index);
  if (place < 0) wrong_argument("a bit index of 0 or more", index);
  if (expect_exact_integer(heap, integer).type == Type::fixnum) {
    return Value::boolean((integer.as_fixnum() >> std::min(place, 63L) & 1) != 0);
  }
  const Header header = heap.header(integer);
  const auto bit = static_cast<std::uint64_t>(place);
  const bool in_magnitude =
      bit / limb_bits < header.length() &&
      (heap.field(integer, bit / limb_bits).bits() >> bit % limb_bits & 1) != 0;
  const bool inverted = header.is(Kind::negative_bignum) && bit > lowest_set_bit(heap, integer);
  return Value::boolean(in_magnitude != inverted);
}

constexpr auto bitwise_and = bitwise<std::bit_and<>, mpz_and, -1>;
constexpr auto bitwise_or = bitwise<std::bit_or<>, mpz_ior, 0>;
constexpr auto bitwise_xor = bitwise<std::bit_xor<>, mpz_xor, 0>;

}  // namespace
}  // namespace numbers

PrimitiveTable bits_primitives() {
  using namespace numbers;
  static constexpr std::array table{
      primitive<bitwise_not>("bitwise-not", library::bits, Effect::foldable)
          .with(Shortcut::bits_not),
      primitive<bitwise_and>("bitwise-and", library::bits, Effect::foldable)
          .with(Shortcut::bits_and),
      primitive<bitwise_or>("bitwise-ior", library::bits, Effect::foldable).with(Shortcut::bits_or),
      primitive<bitwise_xor>("bitwise-xor", library::bits, Effect::foldable)
          .with(Shortcut::bits_xor),
      primitive<arithmetic_shift>("arithmetic-shift", library::bits, Effect::foldable)
          .with(Shortcut::shift),
      primitive<bit_count>("bit-count", library::bits, Effect::foldable),
      primitive<integer_length>("integer-length", library::bits, Effect::foldable),
      primitive<first_set_bit>("first-set-bit", library::bits, Effect::foldable),
      predicate<is_bit_set>("bit-set?", library::bits, Effect::foldable),
      primitive<bitwise_or>("bitwise-or", library::extras, Effect::foldable)
          .with(Shortcut::bits_or),
  };
  return table;
}

}  // namespace mtvm::vm

#include "vm/numbers/gmp_numbers.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <future>

#include "memory/system/thread.h"
#include "vm/error.h"
#include "vm/numbers/representation.h"

namespace mtvm::vm::numbers {
namespace {

// It holds only spare memory and no numbers, so the machines of one thread may share it.
class LimbPool {
 public:
  LimbPool() = default;
  LimbPool(const LimbPool&) = delete;
  LimbPool& operator=(const LimbPool&) = delete;
  ~LimbPool() { clear(); }

  void clear() {
    while (size_ != 0) mpz_clear(&spare_[--size_]);
  }

  void take(mpz_ptr integer) {
    if (size_ == 0) {
      mpz_init(integer);
      return;
    }
    *integer = spare_[--size_];
    integer->_mp_size = 0;
  }
  void give_back(mpz_ptr integer) {
    if (integer->_mp_alloc == 0) return;
    if (is_unwinding_from_gmp()) {
      discard_limbs(integer);
    } else if (size_ == spare_.size() || integer->_mp_alloc > most_limbs_kept) {
      mpz_clear(integer);
    } else {
      spare_[size_++] = *integer;
    }
  }

 private:
  static constexpr int most_limbs_kept = 1 << 15;
  std::array<__mpz_struct, 8> spare_{};
  std::size_t size_ = 0;
};

thread_local LimbPool limb_pool;

void load(Heap& heap, Value exact_integer, mpz_ptr into) {
  if (exact_integer.is_fixnum()) {
    mpz_set_si(into, exact_integer.as_fixnum());
    return;
  }
  const Header header = heap.header(exact_integer);
  check_previewed_limbs(heap, header.length());
  const auto size = static_cast<int>(header.length());
  mp_limb_t* limbs = into->_mp_alloc >= size ? into->_mp_d : mpz_limbs_write(into, size);
  heap.read_bytes(payload_address(exact_integer),
                  std::as_writable_bytes(std::span{limbs, header.length()}));
  into->_mp_size = header.is(Kind::negative_bignum) ? -size : size;
}

// The double nearest to `magnitude` * 2^exponent. `truncated` says that the true magnitude is
// larger by less than one; the magnitude then has more bits than a double does.
double round_scaled(mpz_srcptr magnitude, std::int64_t exponent, bool truncated) {
  constexpr std::int64_t precision = 53;
  constexpr std::int64_t lowest_exponent = -1074;
  constexpr std::int64_t overflowing_exponent = 1024;
  const auto bits = static_cast<std::int64_t>(mpz_sizeinbase(magnitude, 2));
  const std::int64_t dropped = std::max(bits - precision, lowest_exponent - exponent);
  if (dropped <= 0) return std::ldexp(mpz_get_d(magnitude), static_cast<int>(exponent));

  // The bits that are kept, and below them the one that is worth a half.
  const auto half = static_cast<mp_bitcnt_t>(dropped - 1);
  const auto limb = static_cast<mp_size_t>(half / limb_bits);
  const auto window =
      static_cast<std::uint64_t>((UnsignedWide{mpz_getlimbn(magnitude, limb + 1)} << limb_bits |
                                  mpz_getlimbn(magnitude, limb)) >>
                                 half % limb_bits);
  std::uint64_t kept = window >> 1;
  if ((window & 1) != 0 && (truncated || (kept & 1) != 0 || mpz_scan1(magnitude, 0) < half)) ++kept;
  const double rounded =
      std::ldexp(static_cast<double>(kept),
                 static_cast<int>(std::min(exponent + dropped, overflowing_exponent)));
  return mpz_sgn(magnitude) < 0 ? -rounded : rounded;
}

}  // namespace

void integer_too_large() {
  throw ArgumentError("the result is too large: an exact integer has at most 2^30 bits", {},
                      ErrorKind::limit);
}

Integer::Integer() { limb_pool.take(&value_); }
Integer::Integer(Heap& heap, Value exact_integer) : Integer() {
  load(heap, exact_integer, &value_);
}
Integer::~Integer() { limb_pool.give_back(&value_); }

Rational::Rational() {
  limb_pool.take(numerator());
  limb_pool.take(denominator());
  mpz_set_ui(denominator(), 1);
}
Rational::Rational(Heap& heap, Value exact_rational) : Rational() {
  const Fraction parts = fraction_of(heap, classify(heap, exact_rational));
  load(heap, parts.numerator, numerator());
  load(heap, parts.denominator, denominator());
}
Rational::~Rational() {
  limb_pool.give_back(denominator());
  limb_pool.give_back(numerator());
}

Value store(Heap& heap, mpz_srcptr integer) {
  const std::size_t size = mpz_size(integer);
  const bool negative = mpz_sgn(integer) < 0;
  if (size <= 1) {
    const Wide magnitude = mpz_getlimbn(integer, 0);
    return make_wide_integer(heap, negative ? -magnitude : magnitude);
  }
  if (size > max_integer_limbs) integer_too_large();
  return make_bignum(heap, negative, {integer->_mp_d, size});
}

Value store(Heap& heap, mpq_srcptr lowest_terms) {
  return make_ratio(heap, {store(heap, mpq_numref(lowest_terms)),  //
                           store(heap, mpq_denref(lowest_terms))});
}

double nearest_double(mpz_srcptr integer) { return round_scaled(integer, 0, false); }

double nearest_double(mpz_srcptr numerator, mpz_srcptr positive_denominator) {
  if (mpz_sgn(numerator) == 0) return 0;
  // Scales the quotient to 60 or 61 bits.
  const std::int64_t shift = 60 +
                             static_cast<std::int64_t>(mpz_sizeinbase(positive_denominator, 2)) -
                             static_cast<std::int64_t>(mpz_sizeinbase(numerator, 2));
  Integer scaled;
  Integer quotient;
  Integer remainder;
  mpz_mul_2exp(scaled, shift >= 0 ? numerator : positive_denominator, std::abs(shift));
  if (shift >= 0) {
    mpz_tdiv_qr(quotient, remainder, scaled, positive_denominator);
  } else {
    mpz_tdiv_qr(quotient, remainder, numerator, scaled);
  }
  return round_scaled(quotient, -shift, remainder.sign() != 0);
}

void run_and_wait(Heap& heap, std::function<void()> work) {
  std::packaged_task<void()> task{[work = std::move(work)] {
    try {
      work();
    } catch (const std::bad_alloc&) {
      // The operands are another thread's blocks, so all that remains of this one's is lost
      // scratch.
      limb_pool.clear();
      free_blocks_of_this_thread();
      throw;
    }
  }};
  std::future<void> done = task.get_future();
  memory::start_thread_without_signals(std::move(task)).detach();
  do {
    heap.check_interrupt();
  } while (done.wait_for(std::chrono::milliseconds{20}) != std::future_status::ready);
  done.get();
}

}  // namespace mtvm::vm::numbers

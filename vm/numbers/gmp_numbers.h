#pragma once

// GMP numbers outside the heap, which hold the operands and results of one operation. They are not
// gmpxx's classes because their limbs are recycled: with malloc, the cases of 2 limbs in
// benchmarks/primitives/integers.scm take 1.2 to 1.65 times as long.

#include <gmp.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "vm/spaces/heap.h"

namespace mtvm::vm::numbers {

// Larger integers are refused before they are computed: an operation's operands are not paged.
inline constexpr std::uint64_t max_integer_bits = std::uint64_t{1} << 30;
inline constexpr std::uint64_t limb_bits = GMP_LIMB_BITS;
static_assert(limb_bits == 64);
inline constexpr std::uint64_t max_integer_limbs = max_integer_bits / limb_bits;

[[noreturn]] void integer_too_large();
inline void check_integer_bits(double bits) {
  if (bits > static_cast<double>(max_integer_bits)) integer_too_large();
}

// GMP's own allocator aborts when memory runs out. The one in gmp_memory.cpp throws std::bad_alloc
// through GMP, which does not expect that: it loses its scratch blocks, and the number that it was
// writing may point to a block that is already freed. So a ledger of the large blocks is kept, from
// which they can be freed safely afterwards. A few small ones are lost at each failure.
//
// In a container no allocation fails, and the process is killed instead. So the large blocks may
// together take only half of its memory.

// Whether the stack is unwinding from a failure of GMP's allocator on this thread. Then a number
// must not be given to GMP again, even to be cleared, but only to `discard_limbs`.
bool is_unwinding_from_gmp();
void discard_limbs(mpz_srcptr integer);

// Frees every large block that this thread allocated. No number may still be using one.
void free_blocks_of_this_thread();

// The scout counts no work but its accesses, so it leaves large integers alone.
inline void check_previewed_limbs(const Heap& heap, std::uint64_t limbs) {
  constexpr std::uint64_t most_limbs = 64;
  if (limbs > most_limbs && heap.is_previewed()) memory::end_preview();
}

// Converts to GMP's pointer types, so that it can be passed to the mpz functions.
class Integer {
 public:
  Integer();  // Zero.
  Integer(Heap& heap, Value exact_integer);
  Integer(Integer&& other) noexcept : value_(std::exchange(other.value_, {})) {}
  ~Integer();

  operator mpz_ptr() { return &value_; }
  operator mpz_srcptr() const { return &value_; }
  [[nodiscard]] int sign() const { return mpz_sgn(&value_); }
  [[nodiscard]] std::uint64_t limbs() const { return mpz_size(&value_); }
  // Counts the bits of the magnitude, and gives 1 for zero.
  [[nodiscard]] std::uint64_t bits() const { return mpz_sizeinbase(&value_, 2); }

 private:
  __mpz_struct value_;
};

class Rational {
 public:
  Rational();  // Zero.
  Rational(Heap& heap, Value exact_rational);
  Rational(Rational&& other) noexcept : value_(std::exchange(other.value_, {})) {}
  ~Rational();

  operator mpq_ptr() { return &value_; }
  operator mpq_srcptr() const { return &value_; }
  mpz_ptr numerator() { return mpq_numref(&value_); }
  mpz_ptr denominator() { return mpq_denref(&value_); }
  [[nodiscard]] std::uint64_t limbs() const {
    return mpz_size(mpq_numref(&value_)) + mpz_size(mpq_denref(&value_));
  }

 private:
  __mpq_struct value_;
};

// These copy into the heap, unless the result is a fixnum.
Value store(Heap& heap, mpz_srcptr integer);
Value store(Heap& heap, mpq_srcptr lowest_terms);

// These round to nearest, where GMP's own conversions truncate.
double nearest_double(mpz_srcptr integer);
double nearest_double(mpz_srcptr numerator, mpz_srcptr positive_denominator);

// Runs `work` on another thread and waits. After Ctrl-C, abandons it and throws Interrupted.
void run_and_wait(Heap& heap, std::function<void()> work);

// Returns `work()`, a computation of more than linear cost on about `limbs` limbs. GMP cannot be
// stopped, so a long one may outlive this call: it must own its operands and not use the heap.
template <class Work>
auto interruptibly(Heap& heap, std::uint64_t limbs, Work work) {
  constexpr std::uint64_t quick_limbs = 1 << 15;
  check_previewed_limbs(heap, limbs);
  if (limbs < quick_limbs) [[likely]] {
    return work();
  }
  auto result = std::make_shared<std::optional<decltype(work())>>();
  run_and_wait(heap, [result, task = std::make_shared<Work>(std::move(work))] {
    result->emplace((*task)());
  });
  return std::move(result->value());
}

// Loads the values as Operands, and runs `operation(result, operands...)` interruptibly. That is
// the shape of GMP's own functions: compute<Integer>(heap, mpz_gcd, left, right).
template <class Operand, class Result = Operand, class Operation, class... Values>
Result compute(Heap& heap, Operation operation, Values... values) {
  std::array<Operand, sizeof...(Values)> loaded{Operand{heap, values}...};
  std::uint64_t limbs = 0;
  for (const Operand& operand : loaded) limbs += operand.limbs();
  return interruptibly(heap, limbs, [operation, operands = std::move(loaded)] {
    Result result{};
    std::apply([&](const auto&... each) { operation(result, each...); }, operands);
    return result;
  });
}

}  // namespace mtvm::vm::numbers

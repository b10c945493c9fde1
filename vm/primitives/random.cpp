// `random` and the core of SRFI 27; frontend/scheme/library/random.scm has the rest. The `%`
// primitives name a source by its state: a bytevector, or #f for the default source, which is off
// the heap so that drawing a number touches no page.

#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "vm/machine_options.h"
#include "vm/numbers/gmp_numbers.h"
#include "vm/numbers/representation.h"
#include "vm/primitives/arguments.h"

namespace mtvm::vm {
namespace numbers {
namespace {

// Blackman and Vigna's xoshiro256++. The standard library's good engines have states of kilobytes,
// and its distributions differ between implementations.
struct RandomGenerator {
  std::array<std::uint64_t, 4> words;

  static RandomGenerator seeded(std::initializer_list<std::uint64_t> seeds) {
    std::vector<std::uint32_t> halves;
    for (const std::uint64_t seed : seeds) {
      halves.push_back(static_cast<std::uint32_t>(seed));
      halves.push_back(static_cast<std::uint32_t>(seed >> 32));
    }
    std::array<std::uint32_t, 8> state{};
    std::seed_seq(halves.begin(), halves.end()).generate(state.begin(), state.end());
    return std::bit_cast<RandomGenerator>(state);
  }

  std::uint64_t next() {
    auto& [a, b, c, d] = words;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  // Lemire's method: the high word of a product, redrawn in the rare cases that would bias it.
  std::uint64_t below(std::uint64_t limit) {
    while (true) {
      const UnsignedWide product = UnsignedWide{next()} * limit;
      const auto low = static_cast<std::uint64_t>(product);
      if (low >= limit || low >= -limit % limit) return static_cast<std::uint64_t>(product >> 64);
    }
  }

  // Strictly between 0 and 1.
  double fraction() {
    return static_cast<double>(static_cast<std::int64_t>(next() >> 11 | 1)) * 0x1p-53;
  }
};

struct DefaultSource {
  explicit DefaultSource(Machine& machine)
      : generator(RandomGenerator::seeded({machine.options().seed})) {}
  RandomGenerator generator;
};

// The scout draws the numbers that the program is about to, from a copy.
struct PreviewedSource {
  explicit PreviewedSource(Machine& machine)
      : generator(machine.state<DefaultSource>().generator) {}
  RandomGenerator generator;
};

RandomGenerator& default_generator(Machine& machine) {
  return machine.heap().is_previewed() ? machine.preview_state<PreviewedSource>().generator
                                       : machine.state<DefaultSource>().generator;
}

template <class Draw>
Value with_generator(Machine& machine, Value state, Draw draw) {
  if (state.is_false()) return draw(default_generator(machine));
  RandomGenerator generator{};
  const auto bytes = std::as_writable_bytes(std::span{generator.words});
  machine.heap().read_bytes(payload_address(state), bytes);
  const Value result = draw(generator);
  machine.heap().write_bytes(payload_address(state), bytes);
  return result;
}

Value state_to_bytevector(Heap& heap, const RandomGenerator& generator) {
  const Value state = heap.allocate(Header{Kind::bytevector, sizeof generator});
  heap.write_bytes(payload_address(state), std::as_bytes(std::span{generator.words}));
  return state;
}

Value bignum_below(Heap& heap, RandomGenerator& generator, Value limit) {
  const Integer bound{heap, limit};
  const auto size = static_cast<mp_size_t>(bound.limbs());
  Integer drawn;
  do {
    for (mp_limb_t& limb : std::span{mpz_limbs_write(drawn, size), bound.limbs()}) {
      limb = generator.next();
    }
    mpz_limbs_finish(drawn, size);
    mpz_tdiv_r_2exp(drawn, drawn, bound.bits());
  } while (mpz_cmp(drawn, bound) >= 0);
  return store(heap, drawn);
}

Value integer_from_source(Machine& machine, Value state, Value limit) {
  return with_generator(machine, state, [&](RandomGenerator& generator) {
    if (limit.is_fixnum() && limit.as_fixnum() > 0) [[likely]] {
      return from_size(generator.below(limit.as_fixnum()));
    }
    if (!machine.heap().is(limit, Kind::positive_bignum)) {
      wrong_argument("a positive exact integer", limit);
    }
    return bignum_below(machine.heap(), generator, limit);
  });
}

Value real_from_source(Machine& machine, Value state) {
  return with_generator(machine, state, [&](RandomGenerator& generator) {
    return machine.heap().make_flonum(generator.fraction());
  });
}

Value random_integer(Machine& machine, Value limit) {
  return integer_from_source(machine, Value::boolean(false), limit);
}

Value random_real(Machine& machine) { return real_from_source(machine, Value::boolean(false)); }

Value random_below(Machine& machine, Value limit) {
  const Number number = classify(machine.heap(), limit);
  if (number.type <= Type::bignum) return random_integer(machine, limit);
  const double bound = number.type == Type::flonum ? flonum_of(machine.heap(), limit) : 0;
  if (!(bound > 0) || std::isinf(bound)) {
    wrong_argument("a positive exact integer or a positive finite inexact real", limit);
  }
  const double drawn = default_generator(machine).fraction() * bound;
  return machine.heap().make_flonum(drawn < bound ? drawn : 0);  // Subnormal products round up.
}

Value initial_state(Machine& machine) {
  return state_to_bytevector(machine.heap(), DefaultSource{machine}.generator);
}

Value unpredictable_state(Machine& machine) {
  std::random_device device;
  return state_to_bytevector(machine.heap(),
                             RandomGenerator::seeded({device(), device(), device(), device()}));
}

Value indexed_state(Machine& machine, Value first, Value second) {
  Heap& heap = machine.heap();
  const auto seed = [&](Value index) {
    return hash_number(heap, expect_exact_integer(heap, index).value);
  };
  return state_to_bytevector(heap, RandomGenerator::seeded({seed(first), seed(second)}));
}

Value copy_state(Machine& machine, Value state) {
  return with_generator(machine, state, [&](const RandomGenerator& generator) {
    return state_to_bytevector(machine.heap(), generator);
  });
}

Value set_state(Machine& machine, Value state, Value replacement) {
  Heap& heap = machine.heap();
  RandomGenerator replacing{};
  if (heap.is(replacement, Kind::bytevector) &&
      heap.header(replacement).length() == sizeof replacing) {
    heap.read_bytes(payload_address(replacement),
                    std::as_writable_bytes(std::span{replacing.words}));
  }
  // The generator never leaves, or reaches, a state of all zeros.
  if (replacing.words == RandomGenerator{}.words)
    wrong_argument("a random source's state", replacement);
  return with_generator(machine, state, [&](RandomGenerator& generator) {
    generator = replacing;
    return Value::unspecified();
  });
}

}  // namespace
}  // namespace numbers

PrimitiveTable random_primitives() {
  using namespace numbers;
  static constexpr std::array table{
      primitive<random_below>("random", library::extras).with(Trait::confined),
      primitive<random_integer>("random-integer", library::random).with(Trait::confined),
      primitive<random_real>("random-real", library::random).with(Trait::confined),
      primitive<integer_from_source>("%random-integer", library::internal).with(Trait::confined),
      primitive<real_from_source>("%random-real", library::internal).with(Trait::confined),
      primitive<initial_state>("%initial-random-state", library::internal),
      primitive<unpredictable_state>("%unpredictable-random-state", library::internal),
      primitive<indexed_state>("%indexed-random-state", library::internal),
      primitive<copy_state>("%copy-random-state", library::internal),
      primitive<set_state>("%set-random-state!", library::internal, Effect::mutates),
  };
  return table;
}

}  // namespace mtvm::vm

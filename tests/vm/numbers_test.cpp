// What tests/scheme/ cannot see of numbers and strings.

#include <catch2/catch.hpp>

#include "vm/data/text.h"
#include "vm/machine.h"
#include "vm/machine_options.h"
#include "vm/numbers/arithmetic.h"
#include "vm/numbers/elementary.h"
#include "vm/numbers/number.h"

namespace mtvm::vm {

TEST_CASE("an interrupt abandons a long operation on integers, and the next one is right") {
  Machine machine{MachineOptions{}};
  Heap& heap = machine.heap();
  const auto power_of_three = [&](std::int64_t exponent) {
    return numbers::power(heap, Value::fixnum(3), Value::fixnum(exponent));
  };
  const Value half = power_of_three(1'000'000);
  machine.attention().request(Attention::interrupt);
  CHECK_THROWS_AS(numbers::multiply(heap, half, half), Interrupted);
  CHECK(eqv(heap, numbers::multiply(heap, half, half), power_of_three(2'000'000)));
}

TEST_CASE("a new string is narrow whenever its characters allow") {
  Machine machine{MachineOptions{}};
  Heap& heap = machine.heap();
  const Text wide = text_of(heap, make_string(heap, "λé"));
  CHECK(wide.wide);
  CHECK_FALSE(text_of(heap, make_string(heap, "é")).wide);
  CHECK_FALSE(text_of(heap, make_string(heap, U"é")).wide);
  CHECK_FALSE(text_of(heap, make_string(heap, wide.slice(1, 2))).wide);
}

TEST_CASE("malformed UTF-8 becomes replacement characters") {
  Machine machine{MachineOptions{}};
  Heap& heap = machine.heap();
  CHECK(to_utf8(heap, make_string(heap, "a\xFFz\xCE")) == "a\uFFFDz\uFFFD");
}

}  // namespace mtvm::vm

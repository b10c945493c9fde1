#include "vm/value.h"

#include <catch2/catch.hpp>
#include <cmath>
#include <random>

namespace mtvm::vm {
namespace {

TEST_CASE("every double is either immediate and exact, or plainly not a value") {
  std::mt19937_64 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int trial = 0; trial < 100'000; ++trial) {
    const std::uint64_t bits = random();
    const auto number = std::bit_cast<double>(bits);
    const Value value = Value::try_small_flonum(number);
    const bool is_common = std::abs(number) >= 0x1p-127 && std::abs(number) < 0x1p129;
    if (is_common && !value.is_small_flonum()) FAIL(number << " is not immediate");
    if (value.is_small_flonum() && std::bit_cast<std::uint64_t>(value.as_small_flonum()) != bits) {
      FAIL(number << " changed");
    }
  }
  for (const double special : {0.0, -0.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    CHECK(Value::try_small_flonum(special).is_small_flonum());
  }
}

}  // namespace
}  // namespace mtvm::vm

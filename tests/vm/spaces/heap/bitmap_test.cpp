#include "vm/spaces/heap/bitmap.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

namespace mtvm::vm {
namespace {

TEST_CASE("Ranges of bits are set, cleared and searched as in a plain vector") {
  constexpr std::uint64_t size = 300;
  const SparseBitmap bits{size};
  std::vector<char> model(size);
  std::mt19937_64 random{1};
  const auto any_range = [&] {
    return std::minmax({random() % (size + 1), random() % (size + 1)});
  };
  for (int round = 0; round < 2000; ++round) {
    const bool value = random() % 2 == 0;
    const auto [begin, end] = any_range();
    value ? bits.set(begin, end) : bits.clear(begin, end);
    std::fill(model.data() + begin, model.data() + end, value);

    const bool wanted = random() % 2 == 0;
    const auto [from, before] = any_range();
    const char* expected = std::find(model.data() + from, model.data() + before, char{wanted});
    REQUIRE(model.data() + bits.find(wanted, from, before) == expected);
  }
}

}  // namespace
}  // namespace mtvm::vm

#include "memory/node/server/fresh_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>

#include "tests/support/eventually.h"

namespace mtvm::memory::node {
namespace {

TEST_CASE("a large pool gets memory that is already touched, and no part of it twice") {
  constexpr std::size_t page = 64 << 10;
  FreshMemory fresh;
  std::vector<std::byte*> taken;
  const auto takes_touched_page = [&] {
    std::array<unsigned char, 1> resident{};
    taken.push_back(fresh.take(page));
    return mincore(taken.back(), 1, resident.data()) == 0 && (resident[0] & 1) != 0;
  };
  std::size_t touched = 0;
  while (taken.size() * page < 32 << 20) touched += takes_touched_page() ? 1 : 0;
  CHECK(touched == 0);
  CHECK(testing::eventually(takes_touched_page));

  while (taken.size() * page < 100 << 20) taken.push_back(fresh.take(page));
  std::ranges::sort(taken);
  CHECK(std::ranges::adjacent_find(taken, [](const std::byte* lower, const std::byte* higher) {
          return lower + page > higher;
        }) == taken.end());
}

}  // namespace
}  // namespace mtvm::memory::node

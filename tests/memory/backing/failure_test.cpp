#include <catch2/catch.hpp>

#include "tests/memory/support/pager_rig.h"

namespace mtvm::memory {
namespace {

TEST_CASE("a damaged or stale page stops the run") {
  StoreWatch watch;
  Rig rig(watching(small_pages(2), watch));
  rig.write_run(100);
  rig.write_run(100);
  (GENERATE(true, false) ? watch.damages : watch.returns_stale) = true;
  CHECK_THROWS_WITH(rig.read(30), Catch::Contains("heap store") && Catch::Contains("page 30"));
  std::array<std::byte, small_page> buffer{};
  const std::array request{PageRead{PageId{50}, buffer.data()}};
  CHECK_THROWS_AS(rig.heap().read_pages(request), StoreError);
}

TEST_CASE("a store that throws leaves the pager consistent") {
  const auto steps = random_walk(3, 1500, 60);
  StoreWatch watch;
  Rig rig(watching(small_pages(6, GENERATE("fifo", "dll-lru", "arc")), watch));
  std::mt19937 random(4);
  int failures = 0;
  for (const WalkStep& step : steps) {
    watch.calls_before_failure = random() % 3;
    try {
      take_step(rig, step);
    } catch (const StoreError&) {
      ++failures;
      watch.calls_before_failure.reset();
      take_step(rig, step);
    }
    REQUIRE(rig.heap().resident_pages().size() == rig.heap().resident_count());
  }
  watch.calls_before_failure.reset();
  rig.read_everything();
  CHECK(failures > 100);
}

}  // namespace
}  // namespace mtvm::memory

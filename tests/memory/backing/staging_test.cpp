#include <catch2/catch.hpp>

#include "tests/memory/support/pager_rig.h"

namespace mtvm::memory {
namespace {

TEST_CASE("writes leave in batches, and runs are read ahead") {
  constexpr std::uint64_t pages = 24'000;
  StoreWatch watch;
  Rig rig(watching(small_pages(2048), watch));
  rig.write_run(pages);
  CHECK(watch.pages_written >= 32 * watch.write_requests);
  rig.memory.start_counting();

  SECTION("ascending") { rig.read_everything(); }
  SECTION("descending") {
    for (std::uint64_t page = pages; page-- != 0;) rig.read(page);
  }
  SECTION("six at once, both ways and at two speeds") {
    constexpr std::uint64_t part = pages / 6;
    for (std::uint64_t step = 0; step < part; ++step) {
      for (std::uint64_t run = 0; run < 6; ++run) {
        const std::uint64_t offset = run < 4 ? step : step / 3;
        rig.read(run * part + (run % 2 == 0 ? offset : part - 1 - offset));
      }
    }
  }
  SECTION("with a stride") {
    for (std::uint64_t page = 0; page < pages; page += 5) rig.read(page);
  }
  const std::uint64_t reads = rig.heap().counters().reads;
  CHECK(watch.demand_reads < reads / 100);
  CHECK(watch.read_requests < reads / 16);
  CHECK(watch.pages_read < reads + reads / 10);
}

TEST_CASE("a run is read ahead afresh when the pages that it expected to find have left") {
  StoreWatch watch;
  Rig rig(watching(small_pages(2048), watch));
  rig.write_run(12'000);
  const auto walk = [&](std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t page = first; page < end; ++page) rig.read(page);
  };
  walk(1000, 1500);
  walk(0, 1000);
  walk(5000, 8000);
  rig.heap().read_counters() = {};
  walk(1000, 1500);
  CHECK(rig.heap().read_counters().on_demand <= 2);
}

TEST_CASE("random access reads little that it does not need") {
  StoreWatch watch;
  Rig rig(watching(small_pages(512), watch));
  rig.write_run(20'000);
  std::mt19937 random(6);
  for (int count = 0; count < 5000; ++count) rig.read(random() % 20'000);
  CHECK(watch.pages_read < rig.heap().counters().reads * 11 / 10);
}

}  // namespace
}  // namespace mtvm::memory

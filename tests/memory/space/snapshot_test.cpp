#include <catch2/catch.hpp>

#include "memory/page_hash.h"
#include "tests/memory/support/pager_rig.h"

namespace mtvm::memory {
namespace {

TEST_CASE("the store gets a snapshot as it was, while the program writes on") {
  const unsigned seed = GENERATE(range(0U, 6U));
  StoreWatch watch;
  Rig rig(watching(small_pages(seed % 2 == 0 ? 3 : 40), watch));
  for (unsigned round = 0; round < 8; ++round) {
    const auto steps = random_walk(100 * seed + round, 600, 90);
    std::ranges::for_each(std::span(steps).first(300), [&](auto& step) { take_step(rig, step); });
    const auto snapshot = rig.expected;
    const Epoch epoch = rig.heap().begin_snapshot();
    for (std::size_t index = 300; index < steps.size(); ++index) {
      take_step(rig, steps[index]);
      if (index % 40 == 0) {
        rig.heap().flush_snapshot(2);
      } else if (index == 333) {
        rig.memory.set_frames(Space::heap, 2 + (7 * round + seed) % 50);
      }
    }
    while (!rig.heap().flush_snapshot(5)) {
    }
    for (const auto& [place, stamp] : snapshot) {
      const StoreWatch::Contents kept = watch.as_of(place.second, epoch);
      REQUIRE(kept.size() == small_page);
      REQUIRE(std::memcmp(kept.data(), &stamp, sizeof stamp) == 0);
      REQUIRE(rig.heap().snapshot_hash(PageId{place.second}) == hash_page(kept.data(), small_page));
    }
    rig.heap().end_snapshot();
  }
  rig.read_everything();
}

}  // namespace
}  // namespace mtvm::memory

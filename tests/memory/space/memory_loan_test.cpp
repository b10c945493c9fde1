#include "memory/space/memory_loan.h"

#include <catch2/catch.hpp>

#include "tests/memory/support/pager_rig.h"

namespace mtvm::memory {
namespace {

// Overwrites all that can be borrowed, and returns how much that was.
std::uint64_t borrow_everything(PagedSpace& space) {
  MemoryLoan loan(space);
  std::uint64_t bytes = 0;
  for (std::span<std::byte> part; !(part = loan.borrow(small_page)).empty(); bytes += part.size()) {
    std::ranges::fill(part, std::byte{0xee});
  }
  loan.repay();
  return bytes;
}

TEST_CASE("a loan of frames changes no page and no count") {
  constexpr std::uint64_t budget = 1 << 20;
  MemoryOptions options =
      small_pages(GENERATE(0, 900), GENERATE(as<std::string>{}, "fifo", "clock", "dll-lru"));
  options.budget = budget;
  options.budget_is_explicit = true;
  options.moves_frames = GENERATE(false, true);
  options[Space::heap].frames /= 8;  // Then the stack has to lend its frames too.
  options[Space::stack].frames *= 2;
  StoreWatch watch;
  Rig lender(watching(options, watch));
  Rig plain(options);
  for (Rig* rig : {&lender, &plain}) {
    rig->write_run(4000, Space::stack);
    rig->write_run(2000);
  }
  for (unsigned seed = 0; seed < 4; ++seed) {
    for (const WalkStep& step : random_walk(seed, 1500, 4000)) {
      take_step(lender, step);
      take_step(plain, step);
    }
    const std::uint64_t borrowed = borrow_everything(lender.heap());
    CHECK(borrowed > budget / 4);
    CHECK(borrowed <= budget / 2);
  }
  for (Rig* rig : {&lender, &plain}) rig->read_everything();
  for (const Space space : {Space::heap, Space::stack}) {
    const Counters& found = lender.memory.pager(space).counters();
    const Counters& expected = plain.memory.pager(space).counters();
    CHECK(found.references == expected.references);
    CHECK(found.faults == expected.faults);
    CHECK(found.reads == expected.reads);
    CHECK(found.writes == expected.writes);
  }
}

}  // namespace
}  // namespace mtvm::memory

#include "memory/trace/replay/replay.h"

#include <catch2/catch.hpp>
#include <random>

#include "memory/trace/replay/steps.h"
#include "tests/memory/trace/entries.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::memory::trace {
namespace {

TEST_CASE("references taken in groups count as they do one at a time") {
  constexpr std::uint64_t frames = 2048;
  std::mt19937_64 random(6);
  std::vector<PageId> string;
  std::string text;
  for (std::uint64_t step = 0; step < 90'000; ++step) {
    // A loop one page too long evicts just the page that it needs next.
    const std::array phases{random() % (3 * frames), step % (frames + 1),
                            random() % (1 + random() % (20 * frames))};
    string.push_back(PageId{phases.at(step / 10'000 % phases.size())});
    text += std::to_string(number(string.back())) + '\n';
  }
  const auto open = [&] { return open_trace(std::make_unique<Input>("sample", text), {}); };
  for (const policies::PolicyKind& kind : policies::online_policies()) {
    INFO(kind.name);
    const Combination combination{&kind, frames};
    std::uint64_t faults = 0;
    replay_steps(string, combination, [&](const Step& step) { faults += step.fault ? 1 : 0; });
    CHECK(replay(open, {&combination, 1}).counts.front().faults == faults);
  }
}

TEST_CASE("LRU's one-pass curve agrees with simulating it, reads and writes included") {
  constexpr std::uint64_t pages = 70;
  std::mt19937_64 random(5);
  Entries entries{{3, Action::preload}, {900, Action::preload}};
  while (entries.size() < 280'000) {  // More than one batch.
    const std::uint64_t page = random() % (1 + random() % pages);
    entries.push_back({page, random() % 9 == 0 ? Action::write : Action::read, random() % 4 == 0});
    if (random() % 8 == 0) entries.push_back({random() % pages, Action::forget});
    if (random() % 16 == 0) entries.push_back({page, Action::rewrite});
  }
  const testing::TemporaryDirectory directory;
  write_trace(directory.path("trace"), "mtvm", Detail::contents, entries);
  const auto open = [&] {
    return open_trace(std::make_unique<Input>(directory.path("trace")), {});
  };

  const policies::PolicyKind& lru = policies::find_policy("lru");
  const policies::PolicyKind simulated = lru;  // A copy is not known to be LRU.
  std::vector<Combination> combinations;
  for (std::uint64_t frames = 1; frames <= pages + 5; ++frames) {
    combinations.insert(combinations.end(), {{&lru, frames}, {&simulated, frames}});
  }
  REQUIRE(passes_needed(combinations) > 1);
  const Replay result = replay(open, combinations, {.threads = 2});
  CHECK(result.totals.footprint == pages);
  const auto numbers = [&](std::size_t index) {
    const Traffic traffic = result.counts[index].traffic.value_or(Traffic{});
    return Numbers{result.counts[index].faults, traffic.reads, traffic.writes,
                   traffic.collector_faults};
  };
  CHECK(std::ranges::min(numbers(20)) > 0);
  for (std::size_t index = 0; index < combinations.size(); index += 2) {
    CHECK(numbers(index) == numbers(index + 1));
  }
}

}  // namespace
}  // namespace mtvm::memory::trace

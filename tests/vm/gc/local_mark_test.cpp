#include <catch2/catch.hpp>

#include "tests/vm/gc/scattered_list.h"

namespace mtvm::vm {
namespace {

using testing::collect_once;
using testing::grow_list;
using testing::kibibyte;
using testing::mebibyte;
using testing::ScatteredList;

constexpr std::uint64_t marking_budget = 2 * mebibyte;
constexpr std::uint64_t marking_page = 4096;

MachineOptions machine_with_small_budget(std::uint64_t frames = 0) {
  MachineOptions options = testing::tiny_machine(frames, marking_page);
  options.collector.nursery_size = 64 * kibibyte;
  options.memory.budget = marking_budget;
  options.memory.budget_is_explicit = true;
  return options;
}

TEST_CASE("Marking a scattered list that fits a quarter of --memory costs its heap's pages") {
  const auto [frames, others] =
      GENERATE(table<std::uint64_t, std::uint64_t>({{0, 9}, {0, 4}, {4, 0}, {4, 9}}));
  CAPTURE(frames, others);
  MachineOptions options = machine_with_small_budget(frames);
  options.memory[memory::Space::heap].store = "file";
  Machine machine(options);
  constexpr std::uint64_t bytes = marking_budget / 4;
  const ScatteredList list(machine, bytes);
  grow_list(machine, machine.symbols().add_cell(Value::null()), others * bytes / granule_size);

  const CollectorStatistics statistics = collect_once(machine);
  CHECK(statistics.live_bytes == (1 + others) * bytes);
  // The scattered pages may each be fetched twice, and displace a page that is fetched back.
  CHECK(statistics.pages_fetched <= (3 + others) * bytes / marking_page);
  CHECK(list.is_intact());
}

TEST_CASE("Marking a larger scattered list fetches only for the share of it that does not fit") {
  Machine machine(machine_with_small_budget());
  constexpr std::uint64_t bytes = 2 * marking_budget;
  const ScatteredList list(machine, bytes);
  const CollectorStatistics statistics = collect_once(machine);
  CHECK(statistics.live_bytes == bytes);
  CHECK(statistics.pages_fetched < bytes / granule_size * 2 / 3);
  CHECK(list.is_intact());
}

TEST_CASE("A cycle whose mark was interrupted is completed later") {
  Machine machine(machine_with_small_budget());
  constexpr std::uint64_t bytes = marking_budget / 4;
  const ScatteredList list(machine, bytes);
  machine.attention().request(Attention::interrupt);
  CHECK_THROWS_AS(collect_once(machine), Interrupted);

  const Cell other = machine.symbols().add_cell(Value::null());
  std::uint64_t added = 0;
  for (; machine.collector().statistics().major == 0; added += granule_size) {
    grow_list(machine, other, 1);
  }
  CHECK(added < bytes);
  CHECK(machine.collector().statistics().live_bytes == bytes + added);
  CHECK(list.is_intact());
}

}  // namespace
}  // namespace mtvm::vm

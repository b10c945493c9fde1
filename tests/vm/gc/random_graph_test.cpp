#include <catch2/catch.hpp>

#include "tests/vm/gc/object_graph.h"

namespace mtvm::vm {
namespace {

using memory::Space;
using testing::GraphRun;
using testing::kibibyte;
using testing::run_random_graph;
using testing::tiny_machine;

TEST_CASE("A random graph keeps what is live and loses what is not") {
  const std::uint64_t seed = GENERATE(1, 2);
  const std::size_t page_size = GENERATE(256, 4096);
  MachineOptions options = tiny_machine(2, page_size);
  options.collector.stress = GENERATE(false, true);
  CAPTURE(seed, page_size, options.collector.stress);
  CHECK(run_random_graph(options, seed, 5000).statistics.pages_fetched > 0);
}

TEST_CASE("Many random graphs keep what is live and lose what is not", "[.full]") {
  const std::uint64_t seed = GENERATE(range(10, 40));
  MachineOptions options = tiny_machine(2 + seed % 5 * 10, 256 << seed % 4);
  options.collector.stress = seed % 3 == 0;
  options.collector.nursery_size = kibibyte << seed % 5;
  CAPTURE(seed);
  CHECK_NOTHROW(run_random_graph(options, seed, 40'000));
}

TEST_CASE("The collector's references depend on no frames, policy or budget") {
  const GraphRun scarce = run_random_graph(tiny_machine(2), 3, 5000);
  MachineOptions options = tiny_machine(0);
  options.memory[Space::heap].policy = "dll-lru";
  const GraphRun ample = run_random_graph(options, 3, 5000);
  CHECK(ample.statistics.pages_fetched == 0);
  CHECK(ample.heap.references == scarce.heap.references);
  CHECK(ample.heap.accesses == scarce.heap.accesses);
}

}  // namespace
}  // namespace mtvm::vm

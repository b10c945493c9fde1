#include <catch2/catch.hpp>

#include "policies/registry.h"
#include "tests/frontend/lab/questions.h"

namespace mtvm::frontend::lab {
namespace {

TEST_CASE("A live run, the replay of its trace and a sweep count alike") {
  const TemporaryDirectory directory;
  const Words program{"-e", paging_program};
  const std::string trace = directory.path("run.mtvm");
  output_of(Words{"run", "--trace", trace} + small_pages() + program);
  for (const policies::PolicyKind& kind : policies::online_policies()) {
    INFO(kind.name);
    const Words choice{"--policy", kind.name, "--frames", "4"};
    const Words question = choice + Words{"--space", "all", "--json"};
    output_of(Words{"run", "--stats-json", directory.path("live")} + choice + small_pages() +
              program);
    const std::string live = directory.read("live");
    const std::string replayed = output_of(Words{"replay", trace} + question);
    CHECK(output_of(Words{"sweep"} + question + small_pages() + program) == replayed);
    for (const char* key : {"references", "faults", "evictions", "reads", "writes"}) {
      INFO(key);
      CHECK(values_of(replayed, key) == values_of(live, key));
    }
    CHECK(std::ranges::min(values_of(live, "evictions")) > 0);
    CHECK(values_of(replayed, "collector_faults").front() > 0);
  }
}

// The figures are those that the recorded run reported live.
TEST_CASE("A stored trace of version 1 still replays") {
  const std::string json = output_of(
      {"replay", stored_trace(), "--space", "all", "--policy", "fifo", "--frames", "4", "--json"});
  CHECK(values_of(json, "references") == Counts{56169, 42597, 14270, 29437});
  CHECK(values_of(json, "faults") == Counts{5672, 39021, 7869, 30});
  CHECK(values_of(json, "reads") == Counts{3774, 25135, 7862, 30});
  CHECK(values_of(json, "writes") == Counts{3849, 25134, 155, 0});
  CHECK(values_of(json, "collector_faults") == Counts{2759, 10430, 0, 0});
}

TEST_CASE("A REPL session can be traced") {
  const TemporaryDirectory directory;
  output_of({"--trace", directory.path("trace"), "--frames", "2", "--policy", "fifo",
             "--stats-json", directory.path("live")},
            {.input = "(define x (make-list 2000 0))\n(length x)\n"});
  CHECK(faults_of({"replay", directory.path("trace"), "--space", "all", "--policy", "fifo",
                   "--frames", "2"}) == values_of(directory.read("live"), "faults"));
}

}  // namespace
}  // namespace mtvm::frontend::lab

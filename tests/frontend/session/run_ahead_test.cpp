// Run-ahead, on the programs in run_ahead/. With `--run-ahead on` every count repeats exactly.

#include <nlohmann/json.hpp>

#include "tests/support/command_line.h"
#include "tests/support/node_process.h"

namespace mtvm::testing {
namespace {

struct FarRun {  // NOLINT(bugprone-exception-escape): moving JSON throws nothing.
  std::string output;
  std::string trace;
  nlohmann::json counts;  // All the statistics that depend on neither timing nor staging.
  std::uint64_t waits = 0;
  std::uint64_t pages_read = 0;
};

FarRun run_far(const std::string& program, const Words& options) {
  const TemporaryDirectory folder;
  FarRun run;
  run.output = output_of(
      Words{"--memory", "2M", "--page-size", "256", "--nursery", "128K", "--stats-json", "stats",
            "--trace", "trace"} +
          options + Words{source_path("tests/frontend/session/run_ahead/" + program + ".scm")},
      {.directory = folder.path()});
  run.trace = folder.read("trace");
  run.counts = nlohmann::json::parse(folder.read("stats"));
  const nlohmann::json& heap = run.counts["spaces"]["heap"];
  run.waits = heap["waits"];
  run.pages_read =
      heap["demand_reads"].get<std::uint64_t>() + heap["read_ahead"].get<std::uint64_t>();
  for (nlohmann::json& space : run.counts["spaces"]) {
    for (const char* key : {"waits", "demand_reads", "read_ahead", "bytes_read", "stall_seconds"}) {
      space.erase(key);
    }
  }
  run.counts["gc"].erase("max_pause_seconds");
  run.counts["gc"].erase("total_pause_seconds");
  return run;
}

void check_same_run(const FarRun& first, const FarRun& second) {
  CHECK(first.output == second.output);
  CHECK(first.counts == second.counts);
  const bool has_same_trace = first.trace == second.trace;  // They are too long to print.
  CHECK(has_same_trace);
}

TEST_CASE("Run-ahead saves most waits, reads little more, and changes nothing else") {
  const auto [program, gain] = GENERATE(table<std::string, std::uint64_t>({{"vector", 50},
                                                                           {"hash-table", 25},
                                                                           {"tree", 15},
                                                                           {"control", 50},
                                                                           {"random", 50},
                                                                           {"file", 50},
                                                                           {"effects", 25},
                                                                           {"long-search", 15},
                                                                           {"long-comparison", 15},
                                                                           {"chain", 1}}));
  CAPTURE(program);
  const FarRun off = run_far(program, {"--store", "memory", "--run-ahead", "off"});
  const FarRun on = run_far(program, {"--store", "memory", "--run-ahead", "on"});
  check_same_run(on, off);
  CHECK(off.waits > 20'000);
  CHECK(on.waits * gain <= off.waits);
  CHECK(on.pages_read <= off.pages_read * 11 / 10);
}

TEST_CASE("Run-ahead makes the same waits with any store") {
  const NodeProcess node;
  const FarRun local = run_far("hash-table", {"--store", "memory", "--run-ahead", "on"});
  const FarRun file = run_far("hash-table", {"--store", "file", "--run-ahead", "on"});
  CHECK(file.waits == local.waits);
  // A snapshot for the node's marker sends the staged pages early, so a few more must be read.
  const FarRun far = run_far("hash-table", {"--store", node.address(), "--run-ahead", "on"});
  CHECK(far.output == local.output);
  CHECK(far.waits == Approx(local.waits).epsilon(0.02));
}

TEST_CASE("Run-ahead starts by itself when the store is far away") {
  const NodeProcess node({"--delay", "0.001"});
  CHECK(run_far("vector", {"--store", node.address()}).waits < 1000);
}

}  // namespace
}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include "tests/frontend/cli/runs.h"

namespace mtvm::frontend::runs {
namespace {

TEST_CASE("counts are the same with every local store") {
  const std::string program = list_program(20'000) + recursion_program(5'000);
  const Words options{"--frames", "4", "--page-size", "512", "--nursery", "16K", "--store"};
  auto in_file = statistics_of(options + Words{"file"}, program);
  auto in_memory = statistics_of(options + Words{"memory"}, program);
  CHECK(in_file["instructions"] == in_memory["instructions"]);
  CHECK(in_file["gc"]["minor"] > 10);
  CHECK(in_file["spaces"]["heap"]["reads"] > 600);
  CHECK(in_file["spaces"]["stack"]["writes"] > 100);
  CHECK(in_file["spaces"]["heap"]["bytes_read"] > 600 * 512);
  CHECK(in_file["spaces"]["stack"]["bytes_written"] > 100 * 512);
  for (const char* space : {"heap", "stack", "symbol", "code"}) {
    in_file["spaces"][space].erase("stall_seconds");
    in_memory["spaces"][space].erase("stall_seconds");
  }
  CHECK(in_file["spaces"] == in_memory["spaces"]);
}

TEST_CASE("the heap's figures for the MT slides' Test 1 are within 5% of the published ones") {
  const auto heap = statistics_of(
      {"--gc", "off", "--policy", "fifo", "--frames", "10", "--page-size", "4K"},
      testing::read_file(testing::source_path("examples/mt-test-1.scm")))["spaces"]["heap"];
  CHECK(heap["accesses"].get<double>() == Approx(40'000).epsilon(0.05));
  CHECK(heap["allocations"].get<double>() == Approx(20'000).epsilon(0.05));
  CHECK(heap["evictions"].get<double>() == Approx(60).epsilon(0.05));
}

TEST_CASE("(mt paging) reads and resets the counters, and collects") {
  const Outcome outcome = run_mtvm({"-e", R"(
    (import (scheme base) (scheme write) (mt paging))
    (define (figure stats group name) (cdr (assq name (cdr (assq group stats)))))
    (define before (make-list 5000 0))
    (reset-paging-stats!)
    (define kept (make-list 1000 0))
    (define stats (paging-stats))
    (collect-garbage)
    (write (list (figure stats 'heap 'allocations) (figure stats 'stack 'policy)
                 (figure stats 'gc 'major) (figure (paging-stats) 'gc 'major)
                 (length before) (length kept))))"});
  CHECK(outcome.output == "(2000 stack-lru 0 1 5000 1000)");
}

}  // namespace
}  // namespace mtvm::frontend::runs

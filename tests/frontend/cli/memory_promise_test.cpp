#include <catch2/catch.hpp>

#include "tests/frontend/cli/runs.h"

namespace mtvm::frontend::runs {
namespace {

void check_within_promise(const std::string& program, std::uint64_t count, std::uint64_t budget) {
  const Outcome outcome = run_mtvm({"--memory", std::to_string(budget), "-e", program});
  CHECK(outcome.output == std::to_string(count * (count + 1) / 2));
#ifndef MTVM_SANITIZED  // Sanitizers use memory of their own.
  const std::uint64_t data = 16 * count;
  CHECK(outcome.peak_rss_bytes < budget + (24 << 20) + data / 4096 * 48 + data / 40);
#endif
}

TEST_CASE("data beyond --memory stays within the promised size") {
  constexpr std::uint64_t count = 5'000'000;
  check_within_promise(list_program(count), count, 8 << 20);
  check_within_promise(recursion_program(count), count, 8 << 20);
}

TEST_CASE("a gibibyte of data, and a recursion 20 million deep, run in 64M", "[.full]") {
  check_within_promise(list_program(1 << 26), 1 << 26, 64 << 20);
  check_within_promise(recursion_program(20'000'000), 20'000'000, 64 << 20);
}

TEST_CASE("a loop that allocates runs in constant space") {
  const auto statistics = statistics_of(
      {"--nursery", "64K", "--max-heap", "4M"},
      "(define v (make-vector 5000 0))"
      "(do ((i 0 (+ i 1))) ((= i 3000000)) (vector-set! v (remainder i 5000) (cons i i)))");
  CHECK(statistics["gc"]["promoted_bytes"] > 40 << 20);
  CHECK(statistics["spaces"]["heap"]["resident"] < 2048);
}

}  // namespace
}  // namespace mtvm::frontend::runs

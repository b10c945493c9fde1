#include <catch2/catch.hpp>

#include "tests/frontend/compiler/random_program/generator.h"
#include "tests/support/process.h"

namespace mtvm::testing {
namespace {

void check_random_programs(std::uint32_t first_seed, std::uint32_t count) {
  const TemporaryDirectory directory;
  for (std::uint32_t seed = first_seed; seed < first_seed + count; ++seed) {
    const std::string program = random_programs::ProgramGenerator(seed).program();
    const std::string file = directory.write("program.scm", program);
    CAPTURE(seed);
    INFO(program);
    const Outcome plain = run_mtvm({"run", "--no-optimize", "--native", "off", file});
    REQUIRE(plain.errors.empty());
    REQUIRE(plain.status == 0);
    REQUIRE_FALSE(plain.output.empty());

    // A command with no file is the REPL, which reads the program from its input.
    const std::vector<std::vector<std::string>> commands{
        {"run", file},
        {"run", "--page-size", "256", "--frames", "2", "--store", "memory", "--native", "eager",
         file},
        {"run", "--page-size", "256", "--no-optimize", file},
        {"run", "--native", "eager", file},
        {"run", "--gc-stress", "--native", "eager", file},
        {}};
    for (const auto& arguments : commands) {
      const Outcome outcome = run_mtvm(arguments, {.input = program});
      CAPTURE(arguments, outcome.errors);
      REQUIRE(outcome.status == 0);
      REQUIRE(outcome.output == plain.output);
    }

    // The other spaces have frames to spare, so that the scout is not stopped for want of code.
    const auto trace_with = [&](const std::string& run_ahead, const std::string& native) {
      const Outcome outcome =
          run_mtvm({"run", "--page-size", "256", "--heap-frames", "2", "--nursery", "4K", "--store",
                    "memory", "--run-ahead", run_ahead, "--native", native, "--trace",
                    directory.path("trace"), file});
      REQUIRE(outcome.output == plain.output);
      return directory.read("trace");
    };
    const std::string trace = trace_with("off", "off");
    const bool has_same_trace =
        trace_with("on", "off") == trace && trace_with("on", "eager") == trace;
    REQUIRE(has_same_trace);
  }
}

TEST_CASE("Random programs print the same however they are compiled and run") {
  check_random_programs(1, 40);
}

TEST_CASE("Many more random programs do too", "[.full]") { check_random_programs(1000, 2000); }

}  // namespace
}  // namespace mtvm::testing

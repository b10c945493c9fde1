#include <catch2/catch.hpp>

#include <filesystem>
#include <sstream>
#include <string>

#include "tests/support/process.h"

namespace mtvm::testing {
namespace {

// The comment lines that follow ";; Output:", without their semicolons.
std::string promised_output(const std::string& source) {
  std::istringstream lines(source);
  std::string line;
  while (std::getline(lines, line) && line != ";; Output:") {
  }
  std::string output;
  while (std::getline(lines, line)) output += line.substr(3) + '\n';
  return output;
}

// Returns how many of the folder's programs promise an output.
int check_promised_outputs(const std::string& folder, const std::vector<std::string>& options) {
  int programs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path(folder))) {
    if (entry.path().extension() != ".scm") continue;
    const std::string expected = promised_output(read_file(entry.path()));
    if (expected.empty()) continue;
    ++programs;

    std::vector<std::string> arguments{"run"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.push_back(entry.path());
    const TemporaryDirectory directory;
    const Outcome outcome = run_mtvm(arguments, {.directory = directory.path()});
    CAPTURE(arguments, outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(outcome.output == expected);
  }
  return programs;
}

TEST_CASE("The examples print what they promise") {
  CHECK(check_promised_outputs("examples", {}) >= 4);
  check_promised_outputs("examples", {"--distributed", "--frames", "16"});
}

#ifndef MTVM_SANITIZED  // They take too long with the evaluator unoptimised.
TEST_CASE("The benchmark programs print what they promise") {
  CHECK(check_promised_outputs("benchmarks/programs", {}) >= 26);
  CHECK(check_promised_outputs("benchmarks/classic", {}) >= 12);
}
#endif

TEST_CASE("The held-out programs print what they promise", "[.full]") {
  CHECK(check_promised_outputs("benchmarks/held-out", {}) >= 15);
  CHECK(check_promised_outputs("benchmarks/classic-held-out", {}) >= 12);
}

TEST_CASE("The benchmark programs print the same unoptimised and on small pages", "[.full]") {
  CHECK(check_promised_outputs("benchmarks/programs", {"--no-optimize"}) >= 26);
  check_promised_outputs("benchmarks/programs", {"--page-size", "256", "--nursery", "64K"});
}

}  // namespace
}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include "tests/frontend/lab/questions.h"

namespace mtvm::frontend::lab {
namespace {

TEST_CASE("convert keeps every space, and leaves the old output when it fails") {
  const TemporaryDirectory directory;
  const std::string stored = stored_trace();
  const std::string copy = directory.path("copy");
  output_of({"convert", stored, copy, "--to", "mtvm"});
  CHECK(output_of({"replay", copy, "--space", "all", "--json"}) ==
        output_of({"replay", stored, "--space", "all", "--json"}));
  output_of({"convert", stored, copy, "--to", "lackey", "--space", "stack"});
  CHECK(faults_of({"replay", copy, "--page-size", "256"}) ==
        faults_of({"replay", stored, "--space", "stack"}));

  const std::string before = directory.read("copy");
  const Outcome outcome = run_mtvm({"convert", "-", copy, "--to", "csv"}, {.input = "1\n2\nx\n"});
  CHECK(outcome.status == 2);
  CHECK(directory.read("copy") == before);
}

TEST_CASE("convert keeps every space of a trace that comes through a pipe") {
  const std::string copy = output_of({"convert", "-", "-", "--to", "mtvm"},
                                     {.input = testing::read_file(stored_trace())});
  CHECK(output_of({"replay", "-", "--space", "all", "--json"}, {.input = copy}) ==
        output_of({"replay", stored_trace(), "--space", "all", "--json"}));
}

}  // namespace
}  // namespace mtvm::frontend::lab

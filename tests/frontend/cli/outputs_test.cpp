#include <catch2/catch.hpp>

#include "tests/frontend/cli/runs.h"

namespace mtvm::frontend::runs {
namespace {

TEST_CASE("an output never replaces a file that the command also uses") {
  const Words words = GENERATE(values<Words>({
      {"run", "--trace", "kept", "kept"},
      {"run", "--stats-json", "./kept", "-e", "1", "kept"},
      {"run", "--secret-file", "kept", "--stats-json", "kept", "-e", "1"},
      {"run", "--config", "empty.toml", "--trace", "empty.toml", "-e", "1"},
      {"run", "--trace", "new", "--stats-json", "./new", "-e", "1"},
      {"replay", "kept", "--plot", "new.svg", "--plot-pages", "new.svg"},
      {"convert", "kept", "./kept", "--to", "csv"},
  }));
  CAPTURE(words);
  const TemporaryDirectory directory;
  directory.write("kept", "1\n");
  directory.write("empty.toml", "");
  check_one_message(run_mtvm(words, {.directory = directory.path()}), 2, "will not write");
  CHECK(directory.read("kept") == "1\n");
  CHECK(run_mtvm({"--trace", "/dev/null", "--stats-json", "/dev/null", "-e", "1"}).status == 0);
}

TEST_CASE("output that cannot be written is an error, unless its reader has gone") {
  const auto shell = [](const std::string& script) {
    return testing::Process({"sh", "-c", script, testing::mtvm_program()}).wait();
  };
  const Outcome full = shell("\"$0\" -e '(display 1)' >/dev/full");
  CHECK(full.status == 1);
  CHECK_THAT(full.errors, Contains("No space left"));
  const Outcome cut = shell("\"$0\" -e '(let loop () (display 1) (loop))' | head -c 3");
  CHECK(cut.output == "111");
  CHECK(cut.errors.empty());
}

TEST_CASE("an output named - has standard output to itself") {
  const TemporaryDirectory directory;
  const auto run = [&](const Words& words) {
    return run_mtvm(words, {.directory = directory.path()});
  };
  const Outcome statistics = run({"--stats-json", "-", "-e", "(display 'printed)"});
  CHECK(nlohmann::json::parse(statistics.output)["instructions"] > 0);
  CHECK(statistics.errors == "printed");

  const std::string trace = run({"run", "--trace", "-", "-e", list_program(900)}).output;
  CHECK(output_of({"replay", "-", "--space", "all"}, {.input = trace}) ==
        output_of({"sweep", "--space", "all", "-e", list_program(900)}));

  const Outcome report = run({"replay", "--refs", "1,2,1", "--report", "-"});
  CHECK_THAT(report.output, Catch::StartsWith("<!DOCTYPE html>") && Catch::EndsWith("</html>\n"));
  CHECK_THAT(report.errors, Contains("3 references"));
  CHECK_THAT(run({"sweep", "--plot", "-", "-e", "(list 1)"}).output, Catch::StartsWith("<?xml"));

  check_one_message(run({"--trace", "-", "--stats-json", "-", "-e", "1"}), 2, "two things");
  CHECK(directory.empty());
}

TEST_CASE("of a repeated output the last counts, and one that fails costs no other") {
  const TemporaryDirectory directory;
  output_of({"--trace", directory.path("first"), "--trace", "/dev/null", "-e", "1"});
  CHECK(directory.empty());

  check_one_message(
      run_mtvm({"--trace", "/dev/full", "--stats-json", directory.path("kept"), "-e", "1"}), 1,
      "cannot write /dev/full");
  const std::string kept = directory.read("kept");
  CHECK_THAT(kept, Contains("instructions"));
  check_one_message(run_mtvm({"--trace", directory.path("no/trace"), "--stats-json",
                              directory.path("kept"), "-e", "1"}),
                    2, "cannot write");
  CHECK(directory.read("kept") == kept);
}

}  // namespace
}  // namespace mtvm::frontend::runs

#include <catch2/catch.hpp>
#include <map>
#include <sstream>

#include "tests/frontend/lab/questions.h"

namespace mtvm::frontend::lab {
namespace {

TEST_CASE("replay gives the textbook's counts, table and anomaly") {
  CHECK(faults_of({"replay", "--refs", textbook_string, "--policy", "fifo,lru,opt", "--frames",
                   "3"}) == Counts{15, 12, 9});
  CHECK_THAT(output_of({"replay", "--refs", "1 2 3 4 1 2 5 1 2 3 4 5", "--policy", "fifo"}),
             Contains("fifo has 9 faults with 3 frames, but 10 with 4"));
  CHECK(output_of(
            {"replay", "--refs", "1,2,1,3,1,2", "--policy", "opt", "--frames", "2", "--steps"}) ==
        "opt with 2 frames\n"
        "step  page  frame 1  frame 2  result  victim\n"
        "   1     1        1        -   fault\n"
        "   2     2        1        2   fault\n"
        "   3     1        1        2     hit\n"
        "   4     3        1        3   fault       2\n"
        "   5     1        1        3     hit\n"
        "   6     2        2        3   fault       1\n"
        "6 references, 4 faults\n");
  CHECK(output_of({"replay", "--refs", "1,2,1,3", "--policy", "lru", "--frames", "2", "--csv"}) ==
        "policy,frames,references,faults,fault_rate,evictions,footprint\nlru,2,4,3,0.75,1,3\n");
}

TEST_CASE("The lab prints nothing for a question that it cannot answer") {
  const auto [words, status] = GENERATE(table<Words, int>({
      {{"sweep", "-e", "(car"}, 1},
      {{"sweep", "--space", "hep", "-e", "1"}, 2},
      {{"replay", "--refs", "1", "--report", "run.mtvm"}, 2},
      {{"replay", "--refs", "1", "--plot", "faults.pdf"}, 2},
      {{"replay", "--refs", "1", "--policy-file", "missing.scm"}, 2},
      {{"replay"}, 2},
  }));
  const TemporaryDirectory directory;
  const Outcome outcome = run_mtvm(words, {.directory = directory.path()});
  CHECK(outcome.status == status);
  CHECK(outcome.output.empty());
  CHECK(directory.empty());
}

TEST_CASE("A sweep says when its answer is probably not to the question that was meant") {
  const TemporaryDirectory directory;
  const Outcome outcome =
      run_mtvm({"sweep", "--space", "code", directory.write("p.scm", "1"), "--frames=9"});
  CHECK_THAT(outcome.errors, Contains("--frames=9 goes to the program"));
  CHECK_THAT(outcome.output, Contains("to 1 page of") && Contains("no policy had a choice"));
}

TEST_CASE("A pipe replays like a file, even when the footprint must be found first") {
  CHECK(output_of({"replay", "-"}, {.input = textbook_string}) ==
        output_of({"replay", "--refs", textbook_string}));
}

TEST_CASE("A real Valgrind trace replays, and is refused when cut") {
  const TemporaryDirectory directory;
  const std::string path = directory.path("log");
  REQUIRE(testing::Process(
              {"valgrind", "--tool=lackey", "--trace-mem=yes", "--log-file=" + path, "true"})
              .wait()
              .status == 0);
  const std::string log = directory.read("log");
  std::map<std::uint64_t, int> pages;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("==")) {
      const std::uint64_t address = std::stoull(line.substr(3), nullptr, 16);
      ++pages[address / 4096];
      ++pages[(address + std::stoull(line.substr(line.find(',') + 1)) - 1) / 4096];
    }
  }
  CHECK(faults_of({"replay", path, "--policy", "lru", "--frames", "100%"}) == Counts{pages.size()});

  const Outcome cut = run_mtvm({"replay", "-"}, {.input = log.substr(0, log.find(",8\n") + 2)});
  CHECK(cut.status == 2);
  CHECK(cut.output.empty());
}

TEST_CASE("Several traces are answered for together, even if they tell different things") {
  const TemporaryDirectory directory;
  directory.write("a", "1\n2\n1\n");
  directory.write("b", "page,access\n1,write\n2,read\n");
  CHECK(output_of({"replay", "a", "b", "--policy", "fifo", "--frames", "1", "--csv"},
                  {.directory = directory.path()}) ==
        "policy,frames,references,faults,fault_rate,evictions,footprint,trace,reads,writes\n"
        "fifo,1,3,3,1.0,2,2,a,,\n"
        "fifo,1,2,2,1.0,1,2,b,2,1\n");
}

TEST_CASE("Traces of one name in different folders are told apart") {
  const TemporaryDirectory directory;
  directory.write("a/t", "1 2 3 1 2 3 1 2");  // With 2 frames FIFO faults 8 times, and OPT 5.
  directory.write("b/t", "1 2");
  const auto answer = [&](const Words& form) {
    return output_of(Words{"replay", "a/t", "b/t", "--policy", "fifo", "--frames", "2"} + form,
                     {.directory = directory.path()});
  };
  for (const Words& form : {Words{}, Words{"--steps"}, Words{"--plot", "-"}}) {
    CHECK_THAT(answer(form), Contains("a/t") && Contains("b/t"));
  }
  CHECK_THAT(answer({"--report", "-"}),
             Contains("<td>1.60</td>") &&
                 Contains(R"(geometric mean</td><td class="text"></td><td>1.26<)"));
}

TEST_CASE("There may be more traces than descriptors") {
  const TemporaryDirectory directory;
  const Outcome outcome = testing::Process(Words{"prlimit", "--nofile=32", mtvm_program(), "replay",
                                                 "--json", "--policy", "lru", "--frames", "1"} +
                                           Words(40, directory.write("trace", "1 2 1")))
                              .wait();
  CHECK(values_of(outcome.output, "faults") == Counts(40, 3));
}

TEST_CASE("A reference string is answered for once, however it is named") {
  const Words question{"--policy", "lru", "--frames", "1", "--json"};
  CHECK(output_of(Words{"replay", stored_trace(), "--space", "code,code"} + question) ==
        output_of(Words{"replay", stored_trace(), "--space", "code"} + question));
  CHECK(values_of(
            output_of(Words{"replay", "-", "--space", "heap,stack"} + question, {.input = "1 2 1"}),
            "faults") == Counts{3});
  check_one_message(run_mtvm({"replay", "-", "-"}, {.input = "1"}), 2, "only once");
}

TEST_CASE("A column of reads and writes is never ignored in silence") {
  CHECK_THAT(run_mtvm({"replay", "-"}, {.input = "page,op\n1,open\n2,write\n"}).errors,
             Contains("column 2 is ignored, since on line 2"));
}

}  // namespace
}  // namespace mtvm::frontend::lab

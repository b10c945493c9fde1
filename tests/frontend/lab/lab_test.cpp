#include <catch2/catch.hpp>
#include <map>
#include <sstream>

#include "frontend/lab/cost_model.h"
#include "frontend/lab/study/frame_counts.h"
#include "policies/registry.h"
#include "tests/support/process.h"

namespace mtvm::frontend::lab {
namespace {

using Catch::Contains;
using testing::Outcome;
using testing::run_mtvm;
using testing::TemporaryDirectory;
using Words = std::vector<std::string>;
using Counts = std::vector<std::uint64_t>;

constexpr const char* textbook_string = "7,0,1,2,0,3,0,4,2,3,0,3,2,1,2,0,1,7,0,1";

// Recurses, allocates, collects and touches globals, in every space more than four small pages.
constexpr const char* paging_program = R"(
(define table (make-vector 300 '()))
(define (build n) (if (= n 0) '() (cons (number->string n) (build (- n 1)))))
(define (fill! round)
  (do ((i 0 (+ i 1))) ((= i 40))
    (vector-set! table (modulo (* (+ i round) 37) 300) (map string->symbol (build (* 3 i))))))
(for-each fill! '(1 2 3))
(write (list (apply + (map length (vector->list table))) (sort '(3 1 2) <) (assoc 2.0 '((2 . 3)) =)))
)";

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words small_pages() { return {"--page-size", "256", "--nursery", "4K", "--store", "memory"}; }

std::string output_of(const Words& arguments, const testing::ProcessOptions& options = {}) {
  const Outcome outcome = run_mtvm(arguments, options);
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome.output;
}

// Every number that follows the key, in order.
Counts values_of(const std::string& json, const std::string& key) {
  Counts values;
  const std::string mark = '"' + key + "\":";
  for (std::size_t at = json.find(mark); at != std::string::npos; at = json.find(mark, at + 1)) {
    values.push_back(std::stoull(json.substr(at + mark.size(), 24)));
  }
  return values;
}

Counts faults_of(const Words& arguments) {
  return values_of(output_of(arguments + Words{"--json"}), "faults");
}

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
  const std::string json =
      output_of({"replay", testing::source_path("tests/frontend/lab/version-1.mtvm"), "--space",
                 "all", "--policy", "fifo", "--frames", "4", "--json"});
  CHECK(values_of(json, "references") == Counts{56169, 42597, 14270, 29437});
  CHECK(values_of(json, "faults") == Counts{5672, 39021, 7869, 30});
  CHECK(values_of(json, "reads") == Counts{3774, 25135, 7862, 30});
  CHECK(values_of(json, "writes") == Counts{3849, 25134, 155, 0});
  CHECK(values_of(json, "collector_faults") == Counts{2759, 10430, 0, 0});
}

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

TEST_CASE("A REPL session can be traced") {
  const TemporaryDirectory directory;
  output_of({"--trace", directory.path("trace"), "--frames", "2", "--policy", "fifo",
             "--stats-json", directory.path("live")},
            {.input = "(define x (make-list 2000 0))\n(length x)\n"});
  CHECK(faults_of({"replay", directory.path("trace"), "--space", "all", "--policy", "fifo",
                   "--frames", "2"}) == values_of(directory.read("live"), "faults"));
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

TEST_CASE("A pipe replays like a file, even when the footprint must be found first") {
  CHECK(output_of({"replay", "-"}, {.input = textbook_string}) ==
        output_of({"replay", "--refs", textbook_string}));
}

TEST_CASE("convert keeps every space, and leaves the old output when it fails") {
  const TemporaryDirectory directory;
  const std::string stored = testing::source_path("tests/frontend/lab/version-1.mtvm");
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

TEST_CASE("A policy written in Scheme counts like the built-in one, live and in replay") {
  const TemporaryDirectory directory;
  const std::string file = directory.write("mine.scm", R"(
    (define order '())
    (define frames #f)
    (define (resize count) (set! frames count))
    (define (admit page) (set! order (append order (list page))))
    (define (hit page) (set! order (delete page order)) (admit page))
    (define (evict incoming)
      (unless (= (length order) frames) (error "not full"))
      (let ((victim (car order))) (set! order (cdr order)) victim)))");
  CHECK(faults_of({"replay", "--refs", textbook_string, "--policy-file", file, "--frames", "3"}) ==
        Counts{12});
  CHECK(faults_of({"replay", "--refs", "18446744073709551615,1,2,1", "--policy-file", file,
                   "--frames", "2"}) == Counts{3});

  const auto live_faults = [&](const Words& policy) {
    output_of(Words{"run", "--stats-json", directory.path("live"), "--frames", "4"} + policy +
              small_pages() + Words{"-e", paging_program});
    return values_of(directory.read("live"), "faults");
  };
  CHECK(live_faults({"--policy-file", file}) == live_faults({"--policy", "lru"}));
}

TEST_CASE("A faulty Scheme policy stops the run with a message") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"(define (admit p) p) (define (evict p) p)", "which is not a resident page"},
      {"(define (admit p) p) (define (evict p) 'oops)", "evict returned oops"},
      {"(define (admit p) (car p)) (define (evict p) p)", "car"},
      {"(define (admit p) p)", "must define"},
      {"(define (admit p) (exit 0)) (define (evict p) p)", "exit"},
      {"(define (admit p)", "bad.scm:1"},
  }));
  const TemporaryDirectory directory;
  const Words policy{"--policy-file", directory.write("bad.scm", text), "--frames", "2"};
  // The program's own handlers must not hide it.
  for (const Words& command : {Words{"replay", "--refs", "1,2,3"},
                               Words{"run", "-e", "(guard (e (#t 0)) (make-list 9999 0))"}}) {
    const Outcome outcome = run_mtvm(command + policy);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Contains("bad.scm") && Contains(message));
  }
}

TEST_CASE("The profile charges faults to the line that makes them") {
  const TemporaryDirectory directory;
  directory.write("walk.scm",
                  "(define cells (make-vector 51200 1))\n"
                  "(define (walk i sum)\n"
                  "  (if (= i 51200) sum\n"
                  "      (walk (+ i 512)\n"
                  "            (+ sum (vector-ref cells i)))))\n"
                  "(walk 0 0)\n");
  const Outcome outcome =
      run_mtvm({"run", "--profile", "--gc", "off", "--policy", "lru", "--frames", "8", "walk.scm"},
               {.directory = directory.path()});
  const std::size_t row = outcome.errors.find("walk.scm:5");
  INFO(outcome.errors);
  REQUIRE(row != std::string::npos);
  std::istringstream cells(outcome.errors.substr(row));
  std::string line;
  std::string procedure;
  int heap_faults = 0;
  cells >> line >> procedure >> heap_faults;
  CHECK(procedure == "walk");
  CHECK(heap_faults == Approx(100).margin(1));
}

TEST_CASE("A user's names stay text in the report, the plots and CSV") {
  const TemporaryDirectory directory;
  const std::string name = "=<b>&'\"`touch made`,\nx";
  directory.write(name + ".scm",
                  "(define last 0) (define (admit p) (set! last p)) (define (evict p) last)");
  directory.write(name, "1\n2\n3\n1\n2\n");
  const std::string csv =
      output_of({"replay", name, "--policy-file", name + ".scm", "--frames", "1-3", "--csv",
                 "--plot", "faults.svg", "--plot-pages", "pages.png", "--report", "report.html"},
                {.directory = directory.path()});
  CHECK_THAT(csv, Contains("\n\"'=<b>&'\"\"`touch made`,\nx\",1,5,5,"));
  CHECK_THAT(directory.read("report.html"),
             !Contains("<b>") && Contains("&lt;b&gt;") && Contains("<pre>mtvm replay '="));
  CHECK_THAT(directory.read("faults.svg"),
             !Contains("<b>") && Contains("touch made") && Contains(">opt<"));
  CHECK(directory.read("pages.png").starts_with("\x89PNG"));
  CHECK_THROWS(directory.read("made"));
}

TEST_CASE("--frames takes lists, ranges and shares") {
  CHECK(FrameCounts("8, 1-3,2..4").resolve(0) == Counts{1, 2, 3, 4, 8});
  CHECK(FrameCounts("10-35:10,100-900:x3").resolve(0) == Counts{10, 20, 30, 100, 300, 900});
  CHECK(FrameCounts("0.1%,25%").resolve(200) == Counts{2, 50});
  CHECK(FrameCounts().resolve(5) == Counts{2, 3, 4, 5});
  CHECK(FrameCounts().resolve(65'536).at(9) == 1024);
  for (const char* text : {"0", "-1", "3-2", "x", "1-9:0", "1,,2", "1.5", "%", "1-9999999"}) {
    CHECK_THROWS_AS(FrameCounts(text), std::invalid_argument);
  }
}

TEST_CASE("Costs are times or cycles, and price a replay") {
  CHECK(parse_cost("16@80MHz") == Approx(parse_cost("200ns")));
  CHECK(parse_cost("1.5 ms") == Approx(0.0015));
  for (const char* text : {"200", "-1s", "fast", "16@0Hz", ""}) {
    CHECK_THROWS_AS(parse_cost(text), std::invalid_argument);
  }
  CHECK(values_of(output_of({"replay", "--refs", textbook_string, "--policy", "opt", "--frames",
                             "3", "--access-cost", "1s", "--fault-cost", "100s", "--json"}),
                  "modelled_seconds") == Counts{20 + 900});
}

}  // namespace
}  // namespace mtvm::frontend::lab

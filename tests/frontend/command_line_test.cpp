#include <catch2/catch.hpp>
#include <csignal>
#include <nlohmann/json.hpp>

#include "frontend/cli/command_line.h"
#include "memory/option_values.h"
#include "tests/support/process.h"

namespace mtvm::frontend {
namespace {

using Catch::Contains;
using memory::parse_size;
using testing::Outcome;
using testing::run_mtvm;
using testing::TemporaryDirectory;
using Words = std::vector<std::string>;

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

nlohmann::json statistics_of(const Words& options, const std::string& program = "1") {
  const TemporaryDirectory directory;
  const Outcome outcome =
      run_mtvm(joined(options, {"--stats-json", directory.path("s.json"), "-e", program}));
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(directory.read("s.json"));
}

void check_one_message(const Outcome& outcome, int status, const std::string& cause) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.errors, Catch::StartsWith("mtvm: ") && Contains(cause));
  CHECK(std::ranges::count(outcome.errors, '\n') == 1);
}

// Displays the sum of 1 to `count`, by way of a list that takes 16 bytes an element.
std::string list_program(std::uint64_t count) {
  return "(define (build n l) (if (= n 0) l (build (- n 1) (cons n l))))"
         "(define (sum l s) (if (null? l) s (sum (cdr l) (+ s (car l)))))"
         "(display (sum (build " +
         std::to_string(count) + " '()) 0))";
}

// The same by plain recursion.
std::string recursion_program(std::uint64_t count) {
  return "(define (sum n) (if (= n 0) 0 (+ n (sum (- n 1))))) (display (sum " +
         std::to_string(count) + "))";
}

void check_within_promise(const std::string& program, std::uint64_t count, std::uint64_t budget) {
  const Outcome outcome = run_mtvm({"--memory", std::to_string(budget), "-e", program});
  CHECK(outcome.output == std::to_string(count * (count + 1) / 2));
#ifndef MTVM_SANITIZED  // Sanitizers use memory of their own.
  const std::uint64_t data = 16 * count;
  CHECK(outcome.peak_rss_bytes < budget + (24 << 20) + data / 4096 * 48 + data / 40);
#endif
}

TEST_CASE("sizes") {
  CHECK(parse_size("4096") == 4096);
  CHECK(parse_size("010") == 10);
  CHECK(parse_size("256B") == 256);
  CHECK(parse_size("4k") == 4096);
  CHECK(parse_size("64 MB") == 64 << 20);
  CHECK(parse_size("1.5GiB") == 3U << 29);
  CHECK(parse_size("2T") == std::uint64_t{2} << 40);
  CHECK_THROWS_AS(parse_size(GENERATE("", "K", "-1", "4X", "4KK", "4iB", "4KKiB", "1e3", "nan",
                                      "inf", "1,5G", "0x10", "99999999999999999999")),
                  UsageError);
}

TEST_CASE("a program gets the words after its file, and gives the exit status") {
  const TemporaryDirectory directory;
  const std::string file = directory.write("p.scm", "(write (cdr (command-line))) (exit 7)");
  const Words start = GENERATE(Words{}, Words{"run"}, Words{"run", "--frames", "2", "--"});
  const Outcome outcome = run_mtvm(joined(start, {file, "--stats", "-e", "", "[a,b]", "--", "-h"}));
  CHECK(outcome.output == R"(("--stats" "-e" "" "[a,b]" "--" "-h"))");
  CHECK(outcome.errors.empty());
  CHECK(outcome.status == 7);
}

TEST_CASE("a program can come from -e or standard input") {
  CHECK(run_mtvm({"-e", "(define x 4) ; four", "-e", "(display x)"}).output == "4");
  CHECK(run_mtvm({"-e", "(write (cdr (command-line)))", "run"}).output == R"(("run"))");
  CHECK(run_mtvm({"run", "-"}, {.input = "(display 5)"}).output == "5");
}

TEST_CASE("help and version go to standard output") {
  CHECK_THAT(run_mtvm({"--version"}).output, Catch::StartsWith("mtvm "));
  const Outcome outcome = run_mtvm(GENERATE(Words{"--help"}, Words{"run", "-h"}));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.output, Contains("--heap-frames N") && Contains("--max-stack SIZE"));
}

TEST_CASE("wrong usage gives one message and status 2") {
  const auto [words, cause] = GENERATE(table<Words, std::string>({
      {{"--colour", "-e", "1"}, "unknown option --colour"},
      {{"--frame", "4", "-e", "1"}, "unknown option --frame"},
      {{"--frames"}, "--frames needs a value"},
      {{"--frames", "1"}, "--frames: expected a whole number from 2"},
      {{"--heap-frames=-3"}, "--heap-frames: expected a whole number"},
      {{"--page-size", "3000"}, "--page-size: expected a power of two"},
      {{"--code-page-size", "2M"}, "--code-page-size: expected at most 1M"},
      {{"--policy", "best"}, "stack-lru"},
      {{"--stack-store", "disk"}, "unknown store 'disk'"},
      {{"--memory", "lots"}, "--memory: expected a size"},
      {{"--memory", "1K"}, "--memory"},
      {{"--memory", "1M", "--heap-frames", "1000"}, "--memory"},
      {{"--gc", "maybe"}, "--gc: expected on or off"},
      {{"--nursery", "8M", "--max-heap", "4M"}, "--nursery: expected at most 4M"},
      {{"--timeout", "0"}, "--timeout"},
      {{"--seed", "x"}, "--seed"},
      {{"--stats-json", "program.scm"}, "Scheme source"},
      {{"--stats-json", "missing/s.json", "-e", "(display 1)"}, "cannot write missing/s.json"},
      {{"--config", "missing.toml"}, "missing.toml"},
      {{"missing.scm"}, "missing.scm"},
      {{"run"}, "needs a FILE"},
      {{"--stats", "run", "p.scm"}, "options go after the command"},
  }));
  CAPTURE(words);
  const TemporaryDirectory directory;
  const Outcome outcome = run_mtvm(words, {.directory = directory.path()});
  check_one_message(outcome, 2, cause);
  CHECK(outcome.output.empty());
  CHECK(directory.empty());
}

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

TEST_CASE("an option for one space wins over the general one, in any order") {
  const auto spaces =
      statistics_of({"--heap-frames", "7", "--frames", "3", "--policy", "LRU", "--code-policy",
                     "clock", "--page-size", "1K", "--page-size", "512"})["spaces"];
  CHECK(spaces["heap"]["frames"] == 7);
  CHECK(spaces["stack"]["frames"] == 3);
  CHECK(spaces["symbol"]["policy"] == "dll-lru");
  CHECK(spaces["code"]["policy"] == "clock");
  CHECK(spaces["code"]["page_size"] == 512);
}

TEST_CASE("a configuration file sets options, and the command line overrides it") {
  const TemporaryDirectory directory;
  directory.write("a #b/one.scm", "(define one 1)");
  const std::string file = directory.write(
      "c.toml",
      "\xEF\xBB\xBF# saved on Windows\r\npage_size = \"1K\" # small\r\ngc = false\r\n"
      "stack.frames = 5\r\ninclude = [\r\n  \"x\",\r\n  \"" +
          directory.path("a #b") + "\"]\r\n[heap]\r\nframes = 9\r\npolicy = 'mru'");
  const auto spaces =
      statistics_of({"--policy", "clock", "--config", file}, "(include \"one.scm\")")["spaces"];
  CHECK(spaces["heap"]["frames"] == 9);
  CHECK(spaces["heap"]["policy"] == "clock");
  CHECK(spaces["stack"]["frames"] == 5);
  CHECK(spaces["code"]["page_size"] == 1024);

  const auto refusal = [&](std::string_view text) {
    return run_mtvm({"--config", directory.write("bad.toml", text), "-e", "1"});
  };
  check_one_message(refusal("frame = 3"), 2, "bad.toml: unknown option --frame");
  check_one_message(refusal("# an old Mac's line ends\rframe = 3\r"), 2, "bad.toml:1:");
  check_one_message(refusal("frames = 1"), 2, "bad.toml: --frames: expected");
  check_one_message(refusal("frames = [3, 4]"), 2, "expected one value");
  check_one_message(refusal("\nmemory = 64M"), 2, "bad.toml:2:");
  check_one_message(refusal("heap_frames = 3\n[heap]\nframes = 4"), 2,
                    "--heap-frames is set twice");
}

TEST_CASE("counts are the same with every local store") {
  const std::string program = list_program(20'000) + recursion_program(5'000);
  const Words options{"--frames", "4", "--page-size", "512", "--nursery", "16K", "--store"};
  auto in_file = statistics_of(joined(options, {"file"}), program);
  auto in_memory = statistics_of(joined(options, {"memory"}), program);
  CHECK(in_file["instructions"] == in_memory["instructions"]);
  CHECK(in_file["gc"]["minor"] > 10);
  CHECK(in_file["spaces"]["heap"]["reads"] > 600);
  CHECK(in_file["spaces"]["stack"]["writes"] > 100);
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

TEST_CASE("an error ends with status 1, after the output and with the statistics") {
  const auto [program, cause] = GENERATE(table<std::string, std::string>({
      {"(car 5)", "expected a pair"},
      {"(let loop () (+ 1 (loop)))", "--max-stack"},
      {"(let loop ((l '())) (loop (cons 1 l)))", "--max-heap"},
  }));
  const Outcome outcome = run_mtvm(
      {"--stats", "--max-stack", "1M", "--max-heap", "8M", "-e", "(display 'so-far)" + program});
  CHECK(outcome.status == 1);
  CHECK(outcome.output == "so-far");
  CHECK_THAT(outcome.errors, Contains(cause) && Contains("evictions"));
}

TEST_CASE("a file store that fails gives one message and status 3") {
  const TemporaryDirectory directory;
  const Words arguments{"--memory", "2M", "-e", "(display 'so-far)" + list_program(1'000'000)};
  SECTION("its directory is missing, which a small program never finds out") {
    const testing::ProcessOptions options{.environment = {"TMPDIR=" + directory.path("missing")}};
    check_one_message(run_mtvm(arguments, options), 3, directory.path("missing"));
    CHECK(run_mtvm({"-e", list_program(10)}, options).output == "55");
  }
  SECTION("it runs out of room") {
    const Outcome outcome =
        testing::Process(joined({"prlimit", "--fsize=3000000", testing::mtvm_program()}, arguments),
                         {.environment = {"TMPDIR=" + directory.path()}})
            .wait();
    check_one_message(outcome, 3, "heap store file: cannot write a temporary file");
    CHECK(outcome.output == "so-far");
    CHECK(directory.empty());
  }
}

TEST_CASE("a signal leaves no file behind, and Ctrl-C keeps the statistics") {
  const int signal = GENERATE(SIGKILL, SIGINT);
  const TemporaryDirectory directory;
  testing::Process process(
      {"env", "--default-signal=INT", testing::mtvm_program(), "--memory", "1M", "--stats", "-e",
       list_program(200'000) + "(newline) (flush-output-port) (let loop () (loop))"},
      {.environment = {"TMPDIR=" + directory.path()}});
  CHECK(process.read_line() == "20000100000");
  process.send_signal(signal);
  const Outcome outcome = process.wait();
  CHECK(outcome.status == 128 + signal);
  CHECK(outcome.errors.empty() == (signal == SIGKILL));
  CHECK(directory.empty());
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
}  // namespace mtvm::frontend

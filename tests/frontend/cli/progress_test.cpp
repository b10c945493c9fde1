#include <catch2/catch.hpp>
#include <csignal>
#include <regex>
#include <sstream>

#include "tests/frontend/cli/runs.h"
#include "tests/frontend/repl/terminal.h"
#include "tests/support/eventually.h"
#include "tests/support/node_process.h"

namespace mtvm::frontend::runs {
namespace {

// Line 5 faults at nearly every turn if the heap has few frames.
constexpr const char* scattered_reader =
    R"((define-record-type box (make-box item) box? (item unbox))
(define boxes (list->vector (map make-box (iota 20000))))
(display "ready\n") (flush-output-port)
(let loop ((index 0) (sum 0))
  (let ((item (unbox (vector-ref boxes index))))
    (loop (modulo (+ index 7919) 20000)
          (max sum item))))
)";

// A run of f.scm that has printed its first line, with standard error joined to standard output.
class WatchedRun {
 public:
  explicit WatchedRun(const std::string& program, const Words& options = {}) {
    directory_.write("f.scm", program);
    process_.emplace(
        Words{"sh", "-c", R"(exec "$@" 2>&1)", "sh", mtvm_program()} + options + Words{"f.scm"},
        ProcessOptions{.directory = directory_.path()});
    while (process_->read_line() != "ready") {
    }
  }

  Process& process() { return *process_; }
  std::string ask() {
    process_->send_signal(SIGUSR1);
    return process_->read_line();
  }
  // On a busy machine, the evaluator may not get to look before a line is printed.
  bool comes_to_say(const std::string& text) {
    return eventually([&] { return ask().find(text) != std::string::npos; });
  }

 private:
  TemporaryDirectory directory_;
  std::optional<Process> process_;
};

const std::string says_ready = "(display \"ready\\n\") (flush-output-port)\n";

TEST_CASE("progress: SIGUSR1 prints one line, which names the program's own line") {
  const std::string work = GENERATE(
      "(let loop () (loop))",
      "(define (f n) (if (< n 2) n (+ (f (- n 1)) (f (- n 2))))) (display (f 99))",
      "(define l (iota 99999)) (let loop () (set! l (sort l >)) (set! l (sort l <)) (loop))",
      "(define l (iota 999999)) (display (length (apply lset-union = (list l (map - l)))))");
  const Words options = GENERATE(Words{}, Words{"--no-optimize", "--stats"});
  CAPTURE(work, options);
  WatchedRun run(says_ready + "\n" + work, options);
  REQUIRE(run.comes_to_say(", at f.scm:3"));
  const std::regex form{R"(mtvm: \d+\.\d s: [\d,]+ faults/s, \d+% stalled, \d+\.\d MiB/s read, )"
                        R"(\d+\.\d MiB/s written, (collecting, )?(last seen )?at f\.scm:3)"};
  for (int count = 0; count < 20; ++count) {
    const std::string line = run.ask();
    INFO(line);
    CHECK(std::regex_match(line, form));
  }
}

TEST_CASE("progress: lines come during one long primitive, and at intervals") {
  WatchedRun run(says_ready + "(display (zero? (expt 7 (string->number \"300000000\"))))",
                 {"--stats-every", "0.01"});
  for (int count = 0; count < 5; ++count) {
    CHECK_THAT(run.process().read_line(), Contains(" faults/s, "));
  }
}

TEST_CASE("progress: a run whose node has stopped is wholly stalled, and then goes on") {
  NodeProcess node;
  WatchedRun run(scattered_reader, {"--heap-frames", "8", "--heap-store", node.address()});
  REQUIRE(run.comes_to_say(", at f.scm:5"));
  node.process().send_signal(SIGSTOP);
  CHECK(run.comes_to_say(
      " 0 faults/s, 100% stalled, 0.0 MiB/s read, 0.0 MiB/s written, last seen at f.scm:"));
  node.process().send_signal(SIGCONT);
  CHECK(eventually([&] {
    const std::string line = run.ask();
    return line.find(" 0 faults/s") == std::string::npos &&
           line.find(" 0.0 MiB/s read") == std::string::npos;
  }));
}

TEST_CASE("progress: a program that waits for input says where, and still gets the input") {
  const TemporaryDirectory directory;
  directory.write("f.scm", says_ready + "(define line (read-line))\n(write (list line))");
  Terminal terminal(directory, {"f.scm"}, "xterm", "ready\n");
  CHECK(eventually([&] {
    terminal.send_signal(SIGUSR1);
    return terminal.await("\n").ends_with("at f.scm:2");
  }));
  terminal.type("typed\n");
  terminal.await("(\"typed\")");
  CHECK(terminal.exit_status() == 0);
}

TEST_CASE("progress: SIGUSR1 ends neither the REPL, nor its own node, nor any other") {
  const TemporaryDirectory directory;
  Terminal terminal(directory, {"--distributed", "--heap-frames", "4"});
  terminal.enter("(define numbers (iota 100000))");
  std::istringstream children{terminal.children()};
  int nodes = 0;
  for (pid_t child = 0; children >> child; ++nodes) kill(child, SIGUSR1);
  CHECK(nodes > 0);
  terminal.send_signal(SIGUSR1);
  terminal.await(" faults/s, ");
  terminal.type("(apply + numbers)\n");
  terminal.await("4999950000");

  NodeProcess node;
  node.process().send_signal(SIGUSR1);
  CHECK(run_mtvm({"status", node.address()}).status == 0);
}

TEST_CASE("progress: watching changes no count and no trace") {
  const TemporaryDirectory directory;
  // So much code that its tables lie in the symbol space's pages.
  std::string program = "(define procedures (list";
  for (int index = 0; index < 5000; ++index) {
    program += "(lambda (x) (cons (car x) (+ (car x) " + std::to_string(index) + ")))\n";
  }
  directory.write("f.scm", program + R"())
    (define (depth n) (if (= n 0) (call/cc (lambda (k) 0)) (+ 1 (depth (- n 1)))))
    (do ((round 0 (+ round 1))) ((= round 5))
      (depth 5000)
      (sort (map (lambda (procedure) (cdr (procedure (list round)))) procedures) >)))");
  const Words evaluator = GENERATE(Words{}, Words{"--stats-json", "s.json"});
  const auto record = [&](const Words& watching) {
    const Outcome outcome =
        run_mtvm(watching + evaluator +
                     Words{"--frames", "3", "--page-size", "512", "--nursery", "64K", "--store",
                           "memory", "--move-frames", "--trace", "t", "f.scm"},
                 {.directory = directory.path()});
    REQUIRE(outcome.status == 0);
    CHECK((outcome.errors.find("at f.scm:") == std::string::npos) == watching.empty());
    nlohmann::json counts;
    if (!evaluator.empty()) {
      const nlohmann::json all = nlohmann::json::parse(directory.read("s.json"));
      counts = {all["instructions"], all["gc"]["minor"], all["gc"]["promoted_bytes"]};
      for (const nlohmann::json& space : all["spaces"]) {
        for (const char* name :
             {"accesses", "allocations", "references", "faults", "reads", "writes"}) {
          counts.push_back(space[name]);
        }
      }
    }
    return std::pair{counts, directory.read("t")};
  };
  const auto [counts, trace] = record({});
  const auto [watched_counts, watched_trace] = record({"--stats-every", "0.001"});
  CHECK(watched_counts == counts);
  CHECK((watched_trace == trace));
}

TEST_CASE("progress: only a mostly stalled run on a terminal says so, and only once") {
  const TemporaryDirectory directory;
  directory.write("f.scm", scattered_reader);
  NodeProcess node({"--delay", "0.005"});
  const Words every_second{"--stats-every", "1"};
  const Words far = every_second + Words{"--heap-frames", "32", "--heap-store", node.address()};
  Terminal busy(directory, every_second + Words{"f.scm"}, "xterm", "ready\n");
  WatchedRun piped(scattered_reader, far);
  Terminal stalled(directory, far + Words{"f.scm"}, "xterm", "ready\n");

  const std::string warning = "this run is";
  const std::string before = stalled.await(warning);
  CHECK_THAT(stalled.await("\n"),
             Contains("% stalled") && Contains("mostly at f.scm:5.") && Contains("--memory"));
  // The lines of progress serve as each run's clock.
  const auto lines = std::ranges::count(before, '\n') + 1;
  CHECK_THAT(stalled.await(" faults/s") + stalled.await(" faults/s"), !Contains(warning));
  for (int count = 0; count < lines; ++count) {
    CHECK_THAT(busy.await(" faults/s"), !Contains(warning));
    CHECK_THAT(piped.process().read_line(), !Contains(warning));
  }
}

TEST_CASE("progress: the interval must be a positive number") {
  const std::string interval = GENERATE("0", "-1", "soon");
  check_one_message(run_mtvm({"--stats-every=" + interval, "-e", "1"}), 2, "--stats-every");
}

}  // namespace
}  // namespace mtvm::frontend::runs

// Native code against the `switch`, on the programs in native/.

#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "frontend/session/session.h"
#include "memory/paged_memory.h"
#include "tests/support/command_line.h"
#include "vm/gc/collector.h"
#include "vm/io/console.h"

#ifdef __x86_64__

namespace mtvm::testing {
namespace {

std::string native_program(const std::string& name) {
  return source_path("tests/frontend/session/native/" + name + ".scm");
}

// Output and counts. The command line can count only with the observed `switch`.
std::string account_of_run(const std::string& program, frontend::SessionOptions options,
                           vm::NativeCode native) {
  options.machine.native = native;
  std::string output;
  std::string counts;
  {
    frontend::Session session{options};  // It writes the last of its output as it ends.
    set_console_output(session.machine(), [&](std::string_view text) { output += text; });
    session.run_file(native_program(program));
    for (const memory::Space space : memory::all_spaces) {
      const memory::Counters& each = session.machine().memory().pager(space).counters();
      counts += fmt::format("{} {} {}\n", each.faults, each.reads, each.writes);
    }
    counts += std::to_string(session.machine().collector().statistics().minor);
  }
  return output + counts;
}

TEST_CASE("Native code gives the answers, faults and collections of the switch") {
  const std::string program = GENERATE("operations", "expressions", "control");
  const std::string setting = GENERATE("at home", "few frames", "small budget");
  CAPTURE(program, setting);
  frontend::SessionOptions options;
  options.machine.collector.nursery_size = 64 << 10;
  for (memory::SpaceOptions& space : options.machine.memory.spaces) {
    space.store = "memory";
    if (setting != "at home") space.page_size = 256;
    if (setting == "few frames") space.frames = 12;
  }
  if (setting == "small budget") options.machine.memory.budget = 96 << 10;
  const std::string expected = account_of_run(program, options, vm::NativeCode::off);
  CHECK(account_of_run(program, options, vm::NativeCode::eager) == expected);
  CHECK(account_of_run(program, options, vm::NativeCode::on) == expected);
}

void check_same_trace(const Words& arguments) {
  const TemporaryDirectory folder;
  const auto run = [&](const std::string& native) {
    const std::string output =
        output_of(Words{"--native", native, "--trace", native} + arguments,
                  {.directory = folder.path(), .timeout = std::chrono::minutes(10)});
    return output + folder.read(native);
  };
  const bool is_same = run("eager") == run("off");  // They are too long to print.
  CHECK(is_same);
}

TEST_CASE("Native code makes the references of the switch") {
  const std::string program = GENERATE("operations", "expressions", "control");
  CAPTURE(program);
  check_same_trace({"--page-size", "256", "--nursery", "64K", native_program(program)});
}

TEST_CASE("Native code agrees with the switch on many more random procedures", "[.full]") {
  const Words program{native_program("expressions"), "1000", "2000"};
  check_same_trace(program);
  CHECK(output_of(Words{"--native", "eager"} + program) ==
        output_of(Words{"--native", "off"} + program));
}

TEST_CASE("Native code goes on when the heap outgrows its frames, and gives some to the stack") {
  const std::string program = R"(
    (define (sum items) (if (null? items) 0 (+ (car items) (sum (cdr items)))))
    (display (sum (list-tabulate 4000000 (lambda (n) n)))))";
  CHECK(output_of({"--memory", "48M", "--store", "memory", "-e", program}) == "7999998000000");
}

constexpr const char* hot_loop = "(define (spin n) (if (> n 0) (begin (spin 0) (spin (- n 1)))))";

// The permissions of the process's anonymous mappings, after some code has become hot.
std::string permissions_when_hot(const Words& launcher, const Words& options = {}) {
  const std::string program = fmt::format(R"({} (spin 100000)
    (call-with-input-file "/proc/self/maps"
      (lambda (maps)
        (do ((line (read-line maps) (read-line maps))) ((eof-object? line))
          (unless (or (string-search-forward "/" line 0) (string-search-forward "[" line 0))
            (display line))))))",
                                          hot_loop);
  const Outcome outcome =
      Process(launcher + Words{mtvm_program()} + options + Words{"-e", program}).wait();
  REQUIRE(outcome.status == 0);
  return outcome.output;
}

TEST_CASE("Hot code becomes native, in memory that is not also writable") {
  CHECK_THAT(permissions_when_hot({}), Catch::Contains(" r-xp ") && !Catch::Contains("wx"));
  CHECK_THAT(permissions_when_hot({}, {"--native", "off"}), !Catch::Contains(" r-xp "));
}

TEST_CASE("A system that refuses executable memory gets the switch") {
  // This is PR_SET_MDWE, which Linux has had since 6.3.
  const std::string refusing =
      "import ctypes, os, sys\n"
      "if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0): sys.exit(77)\n"
      "os.execv(sys.argv[1], sys.argv[1:])";
  if (Process({"python3", "-c", refusing, "/bin/true"}).wait().status == 77) return;
  CHECK_THAT(permissions_when_hot({"python3", "-c", refusing}),
             Catch::Contains(" rw-p ") && !Catch::Contains(" r-xp "));
}

TEST_CASE("--perf-map names native procedures") {
  Process run({mtvm_program(), "--perf-map", "-e", fmt::format("{} (spin 100000)", hot_loop)});
  const std::string path = fmt::format("/tmp/perf-{}.map", run.id());
  REQUIRE(run.wait().status == 0);
  std::string map;
  std::getline(std::ifstream(path), map, '\0');
  std::filesystem::remove(path);
  CHECK_THAT(map, Catch::Contains(" spin\n"));
}

TEST_CASE("Ctrl-C stops a native loop, and a native search of a circular list fails") {
  Process run({mtvm_program(), "-e",
               "(define (find key items) (memq key items))"
               "(define items (list 1 2))"
               "(do ((n 0 (+ n 1))) ((= n 10000)) (find n items))"
               "(set-cdr! (cdr items) items)"
               "(guard (e (#t (display (error-object-message e)))) (find 0 items))"
               "(newline) (flush-output-port) (let loop () (loop))"});
  CHECK_THAT(run.read_line(), Catch::Contains("circular list"));
  run.send_signal(SIGINT);
  CHECK(run.wait().status == 128 + SIGINT);
}

#ifndef MTVM_SANITIZED
TEST_CASE("Native code stays within its cap") {
  // Translated whole, these procedures would take several times the cap.
  const auto run = [](const std::string& native) {
    return run_mtvm({"--native", native, "-e", R"(
      (define body (make-list 100 '(if (> (car x) 5) (set-car! x (- (car x) (cadr x))))))
      (define procedures
        (list-tabulate 300 (lambda (n) (eval `(lambda (x) ,@body (car x)) (interaction-environment)))))
      (display (fold + 0 (map (lambda (procedure) (procedure (list 1000 3))) procedures))))"});
  };
  const Outcome native = run("eager");
  CHECK(native.output == "210000");
  CHECK(native.peak_rss_bytes <= run("off").peak_rss_bytes + (12 << 20));
}
#endif

}  // namespace
}  // namespace mtvm::testing

#endif

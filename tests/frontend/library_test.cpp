// What the library does to the process that runs it: its status, its files and its memory.

#include <catch2/catch.hpp>
#include <string>

#include "tests/support/process.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;

// Runs `mtvm -e PROGRAM` from a shell command that calls it `run`.
Outcome run_in_shell(const std::string& command, const std::string& program) {
  const TemporaryDirectory directory;
  const std::string script = R"(run() { "$0" -e "$program"; }; program=$1; )" + command;
  return Process({"bash", "-c", script, mtvm_program(), program}, {.directory = directory.path()})
      .wait();
}

TEST_CASE("exit turns any object into a status, and a failure never into success") {
  const auto [call, status] = GENERATE(table<std::string, int>({{"(exit)", 0},
                                                                {"(exit #t)", 0},
                                                                {"(exit 0)", 0},
                                                                {"(exit 7)", 7},
                                                                {"(exit #f)", 1},
                                                                {"(exit 256)", 1},
                                                                {"(exit -1)", 255},
                                                                {"(exit 'trouble)", 1},
                                                                {"(car 1) (exit 0)", 1}}));
  CAPTURE(call);
  CHECK(run_mtvm({"-e", call}).status == status);
}

TEST_CASE("exit runs the outstanding after thunks, and emergency-exit does not") {
  const auto leaving_by = [](const std::string& call) {
    return run_mtvm({"-e", "(display 'hi) (dynamic-wind list (lambda () (guard (e (#t 0)) " + call +
                               ")) (lambda () (display 'bye)))"});
  };
  const Outcome orderly = leaving_by("(exit #f)");
  CHECK(orderly.output == "hibye");
  CHECK(orderly.status == 1);
  CHECK(leaving_by("(emergency-exit)").output == "hi");
}

TEST_CASE("a file that was never closed is written, however the program ends") {
  const std::string ending = GENERATE("", "(exit 2)", "(car 0)");
  CHECK(run_in_shell("run; cat f", R"((write 'kept (open-output-file "f")))" + ending).output ==
        "kept");
}

TEST_CASE(
    "files are written when the reader of standard output goes, whatever handlers there are") {
  const Outcome outcome = run_in_shell("run | head -c 1; cat f", R"(
    (define file (open-output-file "f"))
    (write 'kept file)
    (do () (#f) (guard (error (#t #f)) (display 1))))");
  CHECK(outcome.output == "1kept");
  CHECK(outcome.errors.empty());
}

TEST_CASE("output that cannot be written fails the run") {
  const auto [command, program, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"run >/dev/full", "(display 1)", "standard output: No space left"},
       {"run", R"((write 1 (open-output-file "/dev/full")) (collect-garbage) (exit 0))",
        R"("/dev/full": No space left)"},
       {"mkfifo f; true <f & run",
        R"((with-output-to-file "f" (lambda () (do () (#f) (newline)))))",
        R"("f": Broken pipe)"}}));
  const Outcome outcome = run_in_shell(command, program);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.errors, Contains(cause));
}

TEST_CASE("standard output and standard error keep their order") {
  CHECK(run_in_shell("run 2>&1", "(write 1) (write 2 (current-error-port)) (write 3)").output ==
        "123");
}

TEST_CASE("a prompt is written before the program waits for its answer") {
  CHECK(run_in_shell("mkfifo f; run <f | { read -r -n 2 prompt; echo \"$prompt\" >&3; cat; } 3>f",
                     R"((display "ok") (write (read-line)))")
            .output == R"("ok")");
}

TEST_CASE("standard input carries text and bytes") {
  const Outcome outcome = run_mtvm(
      {"-e", "(let* ((line (read-line)) (byte (read-u8))) (write (list line byte (read-char))))"},
      {.input = "é\r\n\xFF"});
  CHECK(outcome.output == R"(("é" 255 #<eof>))");
}

TEST_CASE("dropped ports give their descriptors back") {
  CHECK(run_in_shell("ulimit -n 32; run",
                     R"((do ((i 0 (+ i 1))) ((= i 200) (write i)) (open-input-file "/dev/null")))")
            .output == "200");
}

TEST_CASE("loops through library procedures run in constant space") {
  const std::string step = GENERATE(
      "(apply go (list (- n 1)))", "(call/cc (lambda (k) (go (- n 1))))",
      "(call-with-values (lambda () (- n 1)) go)", "(guard (e (#t (go e))) (raise (- n 1)))",
      "(any go (list (- n 1)))", "(every (lambda (a b) (go a)) (list (- n 1)) '(0 0))",
      "(force (let hop ((n n)) (if (= n 0) (delay 'end) (delay-force (hop (- n 1))))))",
      "(go (stream-ref (let from ((n n)) (cons-stream n (from (- n 1)))) n))");
  CAPTURE(step);
  CHECK(run_mtvm({"--max-stack", "256K", "--max-heap", "2M", "--nursery", "256K", "-e",
                  "(define (go n) (if (= n 0) 'end " + step + ")) (write (go 300000))"})
            .output == "end");
}

TEST_CASE("command-line gives the program's name and its arguments") {
  const TemporaryDirectory directory;
  directory.write("show.scm", "(write (command-line))");
  CHECK(run_mtvm({"run", "show.scm", "a b", "--stats"}, {.directory = directory.path()}).output ==
        R"(("show.scm" "a b" "--stats"))");
}

}  // namespace
}  // namespace mtvm::testing

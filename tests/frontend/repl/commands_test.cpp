#include <catch2/catch.hpp>

#include "tests/frontend/repl/terminal.h"

namespace mtvm::testing {
namespace {

TEST_CASE("commands answer at a terminal") {
  const TemporaryDirectory home;
  Terminal terminal(home);
  terminal.enter("(define (twice x) (* 2 x))");
  CHECK_THAT(terminal.enter(",time (twice 4)"),
             Catch::StartsWith("8\n; ") && Catch::Contains(" s real, "));
  CHECK(terminal.enter(",expand (when a b)") == "(if a b #<unspecified>)\n");
  CHECK_THAT(terminal.enter(",disassemble twice"),
             Catch::StartsWith("twice:\n") && Catch::Contains("Return"));
  CHECK(terminal.enter(",policy heap fifo").starts_with("heap: fifo, "));
  CHECK(terminal.enter(",frames heap 4").starts_with("heap: fifo, 4 frames"));
  terminal.enter("(define data (iota 10000))");
  CHECK(terminal.enter(",pages heap").starts_with("heap: fifo, 4 frames, 4 in use\n  "));
  // 10,000 pairs fill 40 pages, of which up to four are resident.
  terminal.enter("(length data)");
  CHECK_THAT(terminal.enter(",stats"),
             Catch::Matches("[^]*\naccesses +- [^]*\nfaults +(3[6-9]|4[01]) [^]*"));
  CHECK_THAT(terminal.enter(",stats (length data)"),
             Catch::Matches("10000\n[^]*\nreferences +4[01] [^]*"));
  terminal.type(",q\r");
  CHECK(terminal.exit_status() == 0);
}

TEST_CASE("a comment may follow a command") {
  const TemporaryDirectory home;
  home.write("a;b.scm", "(display 7)");
  const Outcome outcome = run_mtvm(
      {}, {.input = ",load \"a;b.scm\" ; one\n,frames heap 4 ; two\n", .directory = home.path()});
  CHECK_THAT(outcome.output, Catch::StartsWith("7\nheap: ") && Catch::Contains(" 4 frames"));
}

TEST_CASE("a misused command says why, and the REPL goes on") {
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {",nope", "there is no command ,nope"},
      {",p", "several commands start with ,p"},
      {",load", "expected ,load FILE"},
      {",load missing.scm", "cannot read missing.scm"},
      {",disassemble 5", "expected a procedure, got 5"},
      {",pages hepa", "expected heap, stack, symbol or code, got hepa"},
      {",policy heap nope", "nope"},
      {",frames heap 1", "2"},
      {",time (car 1)", "<repl>:1:7: error: car"},
  }));
  const Outcome outcome = piped_to_repl(command + "\n'on\n");
  CHECK_THAT(outcome.errors, Catch::Contains(message));
  CHECK(outcome.output == "on\n");
}

}  // namespace
}  // namespace mtvm::testing

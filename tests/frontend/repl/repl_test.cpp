#include <catch2/catch.hpp>
#include <csignal>

#include "frontend/repl/entry_scanner.h"
#include "tests/frontend/repl/terminal.h"
#include "tests/memory/remote/node_process.h"
#include "tests/support/process.h"

namespace mtvm::frontend {
namespace {

using Catch::Contains;
using Catch::Matches;
using Catch::StartsWith;
using testing::Outcome;
using testing::TemporaryDirectory;
using testing::Terminal;

Outcome piped(std::string input) { return testing::run_mtvm({}, {.input = std::move(input)}); }

// Presses Ctrl-C once `expression` has begun.
void interrupt(Terminal& terminal, const std::string& expression) {
  terminal.type("(begin (display (* 11 11)) (newline) " + expression + ")\r");
  terminal.await("121\n");
  terminal.type("\003");
  terminal.await("interrupted\n> ");
}

TEST_CASE("an entry ends where its data do") {
  for (const char* text : {"(a", "1 [", "\"a\n", "#| a", "#| #| |# a", "'\n", "#;", "|a", "(a . ",
                           "#(#\\)", "(a ; )\n", "(\"\\\")\""}) {
    CAPTURE(text);
    CHECK_FALSE(EntryScanner(text).is_complete());
  }
  for (const char* text :
       {"", "(a) b", "; (\n", "#\\(", "\"(\"", ")", "'a", "#\\'", "#| ( |#", "|(|"}) {
    CAPTURE(text);
    CHECK(EntryScanner(text).is_complete());
  }
}

TEST_CASE("a new line is indented as Scheme is") {
  CHECK(indentation_after("(define (f x)\n") == 2);
  CHECK(indentation_after("(define (f x)\n  (if (= x 0)\n") == 6);
  CHECK(indentation_after("(let ((a 1)\n") == 6);
  CHECK(indentation_after("(λλ 1\n") == 4);
  CHECK(indentation_after("(list\n") == 1);
  CHECK(indentation_after("(display \"a\n") == 0);
}

TEST_CASE("the REPL recovers from Ctrl-C and from errors, and keeps its definitions") {
  const TemporaryDirectory home;
  Terminal terminal(home, {"--nursery", "64K"});
  CHECK(terminal.enter("(define mine 4)").empty());
  interrupt(terminal, "(do () (#f))");
  interrupt(terminal, "(read)");
  interrupt(terminal, "(display \"name: \") (read-line)");
  interrupt(terminal, "(let ((kept (iota 50000))) (do () (#f) (collect-garbage) (length kept)))");
  interrupt(terminal, "(number->string (expt 7 200000000))");
  interrupt(terminal, "(do () (#f) (guard (e (#t #f)) (do () (#f))))");
  CHECK_THAT(terminal.enter("(with-output-to-file \"o.txt\" (lambda () (car 0)))"),
             Contains("car: expected a pair, got 0"));
  terminal.type("(define mine\r5");
  terminal.await("5");
  terminal.type("\003");
  terminal.await("\n> ");
  CHECK(terminal.enter("(display mine)") == "4\n");
  terminal.type("\004");
  CHECK(terminal.exit_status() == 0);
}

TEST_CASE("the REPL outlives runaway recursion and failing after thunks") {
  const TemporaryDirectory home;
  Terminal terminal(home, {"--max-stack", "64M"});
  terminal.enter("(define (down n) (if (= n 0) 0 (+ 2 (down (- n 1)))))");
  CHECK_THAT(terminal.enter("(down -1)"), Contains("stack overflow"));
  CHECK_THAT(terminal.enter("(dynamic-wind list (lambda () (car 1)) (lambda () (cdr 2)))"),
             Contains("car: expected") && Contains("cdr: expected"));
  CHECK(terminal.enter("(down 1000000)") == "2000000\n");
}

TEST_CASE("Ctrl-C during fetches keeps the data, and a failed store says what was lost") {
  testing::NodeProcess node({"--delay", "0.001"});
  const TemporaryDirectory home;
  Terminal terminal(home, {"--heap-store", node.address(), "--heap-frames", "8", "--timeout", "1"});
  terminal.enter("(define data (iota 20000))");
  terminal.enter("(define (total) (apply + data))");
  interrupt(terminal, "(do () (#f) (total))");
  interrupt(terminal, "(make-vector 400000000 0)");
  CHECK(terminal.enter("(total)") == "199990000\n");
  node.process().send_signal(SIGKILL);
  terminal.type("(total)\r");
  terminal.await("heap store " + node.address());
  terminal.await("data are lost, and 2 definitions: data total\n");
  CHECK(terminal.exit_status() == 3);
}

TEST_CASE("the REPL and the program share their input") {
  const std::string lines = "(display 1) (display \"a\nb\") (write (read-line))\nhello\n";
  const Outcome outcome = piped(lines);
  CHECK(outcome.output == "1a\nb\"hello\"");
  CHECK(outcome.errors.empty());
  CHECK(outcome.status == 0);

  std::string keys = lines;
  std::replace(keys.begin(), keys.end(), '\n', '\r');
  const TemporaryDirectory home;
  Terminal terminal(home, {}, GENERATE("xterm", "dumb"));
  terminal.type(keys);
  terminal.await("1a\nb\"hello\"\n> ");
  CHECK(terminal.enter("(+ 1 2)") == "3\n");
}

TEST_CASE("a bracketed paste runs when Enter is pressed, tabs and all") {
  const TemporaryDirectory home;
  Terminal terminal(home);
  terminal.type("\033[200~(display 1) (display \"a\rb\")\t(write (read-line))\rhello\033[201~\r");
  terminal.await("1a\nb\"hello\"\n> ");
  terminal.type("(string-length \"a\tñ語\")\r");
  terminal.await("\n4\n> ");
}

TEST_CASE("the REPL's earlier code sees later definitions, and the system's does not") {
  const TemporaryDirectory home;
  Terminal terminal(home);
  for (const char* line :
       {"(define (area r) (* (tau) (square r)))", "(define (tau) 6)", "(define (square x) 10)",
        "(define host-apply apply)", "(define (apply f a) 'mine)", "(define (for-each . x) 0)"}) {
    CHECK(terminal.enter(line).empty());
  }
  CHECK(terminal.enter("(area 2)") == "60\n");
  CHECK(terminal.enter("(list (host-apply + '(4 5)) (apply + '()) (map + '(1) '(2)))") ==
        "(9 mine (3))\n");
}

TEST_CASE("history keeps whole entries from one run to the next") {
  const TemporaryDirectory home;
  {
    Terminal first(home);
    first.type("(+ 40\r");
    first.await("(+ 40\n     ");
    first.type("2)\r");
    first.await("\n42\n> ");
    first.enter("'other");
  }
  Terminal second(home);
  second.type("\033[A\033[A\r");
  second.await("\n42\n> ");
}

TEST_CASE("Tab completes names, commands, arguments and files") {
  const TemporaryDirectory home;
  home.write("library-of-mine.scm", "(define loaded-value 7)");
  Terminal terminal(home);
  const auto complete = [&](const std::string& keys, const char* completed) {
    terminal.type(keys + '\t');
    terminal.await(completed);
    return terminal.enter("");
  };
  CHECK(complete(",load lib", "library-of-mine.scm ").empty());
  CHECK(complete("loaded-v", "loaded-value ") == "7\n");
  CHECK(complete("'call-with-cu", "call-with-current-continuation ") ==
        "call-with-current-continuation\n");
  CHECK_THAT(complete(",policy heap sie", "sieve "), StartsWith("heap: sieve,"));
  CHECK_THAT(complete(",he", ",help "), Contains(",disassemble EXPR"));
}

TEST_CASE("a closing parenthesis shows its partner") {
  const TemporaryDirectory home;
  Terminal terminal(home);
  const std::string inner = R"((#\( "("))";
  terminal.type("'(one two three " + inner);
  terminal.await(inner + std::string(inner.size(), '\b'));
  terminal.type(")\r");
  CHECK_FALSE(terminal.await("\n(one two three " + inner + ")\n").starts_with('\b'));
}

TEST_CASE("commands answer at a terminal") {
  const TemporaryDirectory home;
  Terminal terminal(home);
  terminal.enter("(define (twice x) (* 2 x))");
  CHECK_THAT(terminal.enter(",time (twice 4)"), StartsWith("8\n; ") && Contains(" s real, "));
  CHECK(terminal.enter(",expand (when a b)") == "(if a b #<unspecified>)\n");
  CHECK_THAT(terminal.enter(",disassemble twice"), StartsWith("twice:\n") && Contains("Return"));
  CHECK(terminal.enter(",policy heap fifo").starts_with("heap: fifo, "));
  CHECK(terminal.enter(",frames heap 4").starts_with("heap: fifo, 4 frames"));
  terminal.enter("(define data (iota 10000))");
  CHECK(terminal.enter(",pages heap").starts_with("heap: fifo, 4 frames, 4 in use\n  "));
  // 10,000 pairs fill 40 pages, of which up to four are resident.
  terminal.enter("(length data)");
  CHECK_THAT(terminal.enter(",stats"),
             Matches("[^]*\naccesses +- [^]*\nfaults +(3[6-9]|4[01]) [^]*"));
  CHECK_THAT(terminal.enter(",stats (length data)"),
             Matches("10000\n[^]*\nreferences +4[01] [^]*"));
  terminal.type(",q\r");
  CHECK(terminal.exit_status() == 0);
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
  const Outcome outcome = piped(command + "\n'on\n");
  CHECK_THAT(outcome.errors, Contains(message));
  CHECK(outcome.output == "on\n");
}

TEST_CASE("piped input gives values, true line numbers and a status") {
  CHECK(piped("(display 1) \"a\"\n(values 2 3) (values) (if #f #f)\n'\nx ; end").output ==
        "1\n\"a\"\n2\n3\nx\n");
  CHECK(piped("\xEF\xBB\xBF(+ 1\r\n2)\r\n,expand 4\r\n").output == "3\n4\n");
  CHECK_THAT(piped("1\n\n(list\n (car 1))\n").errors, StartsWith("<repl>:4:2: error: car"));
  CHECK(piped("(exit 7)\n(display 1)").status == 7);
  const Outcome cut = piped("1\n(list 2\n");
  CHECK_THAT(cut.errors, StartsWith("<repl>:2:1: error: this parenthesis is never closed"));
  CHECK(cut.status == 1);
}

}  // namespace
}  // namespace mtvm::frontend

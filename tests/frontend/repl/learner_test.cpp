// Sessions like those of someone who works through a textbook.

#include <catch2/catch.hpp>

#include "tests/frontend/repl/terminal.h"

namespace mtvm::testing {
namespace {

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

TEST_CASE("a definition that fails changes nothing") {
  const Outcome outcome =
      piped_to_repl("(define (delay x) (if))\n(define (g) (let))\n(force (delay 1))\ng\n");
  CHECK(outcome.output == "1\n");
  CHECK_THAT(outcome.errors, Catch::Contains("unbound variable: g\n"));
}

TEST_CASE("loading an evaluator twice is explained when its apply has two parameters") {
  const TemporaryDirectory home;
  home.write("tags.scm", R"(
(define host-apply apply)
(define (apply tagged operands)
  (if (pair? tagged) (host-apply (cdr tagged) operands) (error "untagged" tagged))))");
  const std::string load = ",load tags.scm\n";
  const std::string use = "(apply (cons 'built-in +) '(1 2))\n";
  const Outcome outcome = run_mtvm(
      {}, {.input = load + load + use + "(import (only (scheme base) apply))\n" + load + use,
           .directory = home.path()});
  CHECK_THAT(outcome.errors, Catch::Contains("hint: perhaps host-apply holds your own apply"));
  CHECK(outcome.output == "3\n");
}

TEST_CASE("a stray parenthesis in piped input is an error for read") {
  CHECK_THAT(run_mtvm({"-e", "(read)"}, {.input = " ) 1"}).errors,
             Catch::Contains("this ) has nothing to close"));
}

TEST_CASE("a learner loads an evaluator, types at its prompt, and loads it again") {
  const TemporaryDirectory home;
  home.write("calculator.scm", R"(
(define host-apply apply)
(define (apply name operands unused) (host-apply (get 'operator name) operands))
(define (eval form) (if (pair? form) (apply (car form) (map eval (cdr form)) #f) form))
(define (driver-loop) (display "in:\n") (write (eval (read))) (newline) (driver-loop))
(put 'operator '+ +))");
  Terminal terminal(home);
  CHECK_THAT(terminal.enter(R"((load "calculator"))"),
             Catch::Contains(R"(mean "calculator.scm"?)"));
  CHECK(terminal.enter(R"((load "calculator.scm"))").empty());

  // Its `read` has indentation and history, as the REPL does.
  terminal.type("(driver-loop)\r");
  terminal.await("in:\n");
  terminal.type("(+ 40\r");
  terminal.await("(+ 40\n   ");
  terminal.type("2)\r");
  terminal.await("\n42\nin:\n");
  terminal.type("\033[A\r");
  terminal.await("\n42\nin:\n");
  terminal.type("(+ 1 2)) )\r");
  terminal.await("\n3\nin:\n");
  terminal.type("(+ 2 2)\r");
  terminal.await("\n4\nin:\n");
  CHECK_THAT(terminal.enter("(+ 1 x)"), Catch::Contains("+: expected a number, got x"));

  terminal.enter(",load calculator.scm");
  const std::string cure = "(import (only (scheme base) apply))";
  CHECK_THAT(terminal.enter("(eval '(+ 1 2))"),
             Catch::Contains("holds your own apply") && Catch::Contains(cure));
  terminal.enter(cure);
  terminal.enter(",load calculator.scm");
  CHECK(terminal.enter("(eval '(+ 1 2))") == "3\n");
}

}  // namespace
}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include "tests/support/process.h"

namespace mtvm::frontend {
namespace {

// What the program reports as a file named t, or at the REPL with its name changed to that.
std::string errors_of_slip(const std::string& program, bool at_repl) {
  const testing::TemporaryDirectory directory;
  directory.write("t", program);
  std::vector<std::string> arguments{"--max-stack", "4M"};
  if (!at_repl) arguments.emplace_back("t");
  std::string text =
      testing::run_mtvm(arguments, {.input = program, .directory = directory.path()}).errors;
  for (std::size_t at = 0; (at = text.find("<repl>")) != std::string::npos;)
    text.replace(at, 6, "t");
  return text;
}

TEST_CASE("a report has the place, the line, a hint and the waiting calls") {
  CHECK(
      errors_of_slip("(define (sum a b) (a + b))\n(display (sum 1 2))\n", GENERATE(false, true)) ==
      "t:1:19: error: expected a procedure to call, got 1\n"
      "    1 | (define (sum a b) (a + b))\n"
      "      |                   ^\n"
      "hint: the operator comes first: (+ a ...)\n"
      "  in sum, t:1:19\n"
      "  at top level, t:2:10\n");
}

TEST_CASE("a call of map is in a backtrace once, however far along the list it is") {
  const std::string report = errors_of_slip(
      "(define (heads l) (cons 0 (map car l)))\n(heads '((1) (2) (3) (4) (5) (6) 7))\n",
      GENERATE(false, true));
  CHECK_THAT(report, Catch::EndsWith("^\n  in heads, t:1:27\n  at top level, t:2:1\n"));
}

TEST_CASE("a learner's slips are explained alike in a file and at the REPL") {
  struct Slip {
    const char* program;
    const char* start;
    const char* later = "";
  };
  const std::vector<Slip> slips{
      {"(define (f x y) x)\n(f 1)", "t:2:1: error: f: expected 2 arguments, got 1"},
      {"(define (f x) ((+ x 1)))\n(f 1)", "t:1:15: error: expected a procedure", "too many"},
      {"(define (f x) (x))\n(f 1)", "t:1:15: error: expected a procedure", "write x without"},
      {"(define l (1 2))", "t:1:11: error: expected a procedure", "write '(...)"},
      {"(define (f list) (list 1 2))\n(f 3)", "t:1:18: error:", "named list hides"},
      {"(lenght '(1))", "t:1:2: error: unbound variable: lenght (did you mean length?)"},
      {"(set! y 1)", "t:1:1: error: unbound variable: y", "define makes one"},
      {"(display ’a)", "t:1:10: error: unbound variable", "typographic"},
      {"(define (f x)\n  (g x)\n\n(f 1)", "t:1:1: error: this parenthesis is never",
       "line 4 looks"},
      {"(define (f x) x))", "t:1:17: error: this ) has nothing to close"},
      {"(define f(x) x)", "t:1:1: error: expected (define", "(define (f ...) ...)"},
      {"(let (y 1) y)", "t:1:7: error: expected a binding"},
      {"(define (f l) (map car l))\n(f '(1))", "t:1:15: error: car: expected a pair, got 1",
       "in f,"},
      {"(hash-table-ref (make-hash-table) 5)", "t:1:1: error: hash table has no key 5"},
      {"(define (f n) (* n (f n)))\n(f 5)", "t:1:20: error: stack overflow", "more times"},
      {"(+ 1 (if #f 2))", "t:1:1: error: +: expected a number", "no branch"},
      {"(raise 'oops)", "t:1:1: error: uncaught exception: oops"},
      {"(define-record-type p (make x) p? (x px))\n(px 5)", "t:2:1: error:", "type p, got 5"},
      {"(define-syntax m (syntax-rules () ((_ a b) a)))\n(m 1)", "t:2:1: error: expected (m a b)"},
  };
  for (const Slip& slip : slips) {
    for (const bool at_repl : {false, true}) {
      CAPTURE(slip.program, at_repl);
      CHECK_THAT(errors_of_slip(slip.program, at_repl),
                 Catch::StartsWith(slip.start) && Catch::Contains(slip.later));
    }
  }
}

TEST_CASE("a call that the library makes gets no hint about the program's parentheses") {
  for (const char* program :
       {"(map 5 '(1))", "(apply 5 '(1))", "(call/cc 5)", "(for-each 5 '(1))",
        "(dynamic-wind 1 2 3)", "(cond (1 => 2))", "(call-with-values 1 2)"}) {
    for (const bool at_repl : {false, true}) {
      CAPTURE(program, at_repl);
      CHECK_THAT(errors_of_slip(program, at_repl),
                 Catch::Contains("procedure") && !Catch::Contains("hint:"));
    }
  }
}

}  // namespace
}  // namespace mtvm::frontend

// Source files as users give them to mtvm: their encodings, libraries, faults and limits.

#include <catch2/catch.hpp>
#include <string>

#include "tests/support/process.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;

Outcome run_source(const std::string& text, const TemporaryDirectory& folder = {}) {
  folder.write("main.scm", text);
  return run_mtvm({"main.scm"}, {.directory = folder.path(), .environment = {"LC_ALL=C"}});
}

std::string complaint_about(const std::string& text, const TemporaryDirectory& folder = {}) {
  const Outcome outcome = run_source(text, folder);
  CHECK(outcome.status == 1);
  return outcome.errors;
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  while (times-- != 0) result += text;
  return result;
}

TEST_CASE("a file runs the same however it was saved") {
  const std::string text = GENERATE(as<std::string>{}, "(write (string-length \"ñ語\n\")) ; done\n",
                                    "\xEF\xBB\xBF(write (string-length \"ñ語\n\"))",
                                    "; first\r\n(write\r\n (string-length \"ñ語\r\n\"))\r\n",
                                    "; first\r(write (string-length \"ñ語\r\"))\r",
                                    "#!/usr/bin/env mtvm\n(write (string-length \"ñ語\n\"))",
                                    "\xEF\xBB\xBF#! /usr/bin/env mtvm\r\n(write 3) ; caf\xE9");
  CHECK(run_source(text).output == "3");
}

TEST_CASE("a fault in the source is reported where it is") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"(define (half n) (/ n 2)\n(display (half 8))\n",
       "1:1: error: this parenthesis is never closed"},
      {"(display 1)\r\n (display 2))", "2:13: error: this ) has nothing to close"},
      {"(let ([a 1)) a)", "1:11: error: expected ], got )"},
      {"'語 \"open\n\n", "1:4: error: the input ends inside this string"},
      {"\n  (if)", "2:3: error: expected (if test consequent)"},
      {"(let ((a 1) (b)) a)", "1:13: error: expected a binding, (variable expression), got (b)"},
      {"(lambda (a b a) a)", "1:14: error: a is bound twice here"},
      {"(if 1 (define a 2))", "1:7: error: expected an expression, got (define a 2)"},
      {"(list 1 else)", "1:9: error: expected a variable, got the syntactic keyword else"},
      {"\n(let-values (((a 1) 2)) a)", "2:18: error: expected an identifier, got 1"},
      {"(define-syntax m (syntax-rules () ((_ a b) a)))\n(m 1)",
       "2:1: error: expected (m a b), got (m 1)"},
      {"(define-syntax m (syntax-rules () ((_ a) (syntax-error \"bad:\" a))))\n(m (1 \"s\"))",
       "2:1: error: bad: (1 \"s\")"},
      {"(define-record-type p (make x) p? (y get))",
       "1:29: error: define-record-type: x is not a field"},
      {"(import (no such))", "1:9: error: there is no library (no such)"},
      {"(import (only (scheme base) display))", "1:29: error: (scheme base) does not have display"},
      {"(define-library (a) (export b))",
       "1:29: error: b is exported, but is neither defined nor imported"},
      {"(include \"missing.scm\")", "1:10: error: cannot read missing.scm: No such file"},
  }));
  CHECK_THAT(complaint_about(text), StartsWith("main.scm:" + message));
}

TEST_CASE("a fault in a loaded file is shown with its line") {
  const TemporaryDirectory folder;
  folder.write("part.scm", "1\n(define (f x)\n");
  CHECK_THAT(
      complaint_about("(load \"part.scm\")", folder),
      StartsWith("part.scm:2:1: error: this parenthesis is never closed\n    2 | (define (f x)\n"));
}

TEST_CASE("text in another encoding is refused by name") {
  CHECK_THAT(complaint_about("\n(display \"caf\xE9\")"),
             StartsWith("main.scm:2:") && Contains("UTF-8"));
  CHECK_THAT(complaint_about({"\xFF\xFE(\0a\0)\0", 8}), Contains("UTF-8"));
  CHECK_THAT(complaint_about({"(\0a\0)\0", 6}), Contains("UTF-8"));
}

TEST_CASE("an unbound name comes with advice") {
  CHECK_THAT(complaint_about("(lenght '())"), Contains("did you mean length?"));
  CHECK_THAT(complaint_about("(let loop ((i 0)) (lop i))"), Contains("did you mean loop?"));
  CHECK_THAT(complaint_about("(define total 1) (display totl)"), Contains("did you mean total?"));
  CHECK_THAT(complaint_about("(import (scheme base)) (display 1)"),
             Contains("exported by (scheme write)"));
  CHECK_THAT(complaint_about("(import (scheme write)) (display (+ 1))"),
             Contains("exported by (scheme base)"));
  CHECK_THAT(complaint_about("(import (scheme write)) (define (f x) x)"),
             Contains("define") && Contains("exported by (scheme base)"));
  CHECK_THAT(complaint_about("(display early) (define early 1)"),
             Contains("before its definition"));
  CHECK_THAT(complaint_about("(%make-record 1)"), Contains("unbound"));
}

TEST_CASE("libraries are found beside the program and along -I, and each runs once") {
  const TemporaryDirectory folder;
  folder.write("lib/tools/base.sld",
               "(define-library (tools base) (import (scheme base) (scheme write)) (export one) "
               "(begin (define one 1) (display \"base \")))");
  folder.write("app/parts/2.sld",
               "(define-library (parts 2) (import (scheme base) (tools base)) (export two) "
               "(include \"two.scm\"))");
  folder.write("app/parts/two.scm", "(define two (+ one one))");
  folder.write(
      "app/main.scm",
      "(import (scheme base) (scheme write) (parts 2) (tools base)) (write (list one two))");
  CHECK(run_mtvm({"run", "-I", folder.path("lib"), folder.path("app/main.scm")}).output ==
        "base (1 2)");
  CHECK_THAT(run_mtvm({folder.path("app/main.scm")}).errors, Contains("no tools/base.sld"));
}

TEST_CASE("a file that imports no standard library sees them all") {
  CHECK(run_source("(define-library (box) (export (rename m peek)) (import (scheme base)) (begin "
                   "(define secret 8) (define-syntax m (syntax-rules () ((_) secret))))) (import "
                   "(only (box) peek)) (write (peek))")
            .output == "8");
}

TEST_CASE("a library that was part of a failed import can be imported again") {
  const TemporaryDirectory folder;
  folder.write(
      "good.sld",
      "(define-library (good) (import (scheme base)) (export x) (begin (define x (list 1))))");
  CHECK(run_source("(guard (e (#t 0)) (environment '(good) '(missing))) (write (eval 'x "
                   "(environment '(good))))",
                   folder)
            .output == "(1)");
}

TEST_CASE("files that need one another are refused") {
  const TemporaryDirectory folder;
  folder.write("a.sld", "(define-library (a) (import (b)))");
  folder.write("b.sld", "(define-library (b) (import (a)))");
  CHECK_THAT(complaint_about("(import (a))", folder),
             Contains("(a) imports itself, by way of (b)"));
  CHECK_THAT(complaint_about("(include \"main.scm\")", folder), Contains("include one another"));
}

TEST_CASE("code that never ends, or is nested too deeply, is refused") {
  const std::string macro = "(define-syntax m (syntax-rules () ((_ x ...) ";
  CHECK_THAT(complaint_about(macro + "(m x ...)))) (m 1)"), Contains("does not end"));
  CHECK_THAT(complaint_about(macro + "(m x ... x ...)))) (m 1)"), Contains("does not end"));
  CHECK_THAT(complaint_about(
                 "(define-syntax m (syntax-rules () ((_ x) 'x) ((_ x a . b) (m (x x) . b)))) (m" +
                 repeated(" 1", 50) + ")"),
             Contains("does not end"));
  CHECK_THAT(complaint_about("(list . #0=(1 . #0#))"), Contains("circular"));
  CHECK_THAT(complaint_about(macro + "#0=(a . #0#))))"), Contains("circular"));
  CHECK_THAT(complaint_about(macro + "(list (m x ...))))) (m 1)"), Contains("10000 levels"));
  CHECK_THAT(complaint_about("#0=(begin #0#)"), Contains("10000 levels"));
  CHECK_THAT(complaint_about(repeated("(- ", 100'000) + "1" + repeated(")", 100'000)),
             Contains("10000 levels"));
}

TEST_CASE("code may be long, and nested nearly to the limit") {
  CHECK(run_source("(write " + repeated("(- ", 9'990) + "1" + repeated(")", 9'991)).output == "1");
  CHECK(run_source("(define (f x) (cond " + repeated("((eq? x 0) 0)", 9'000) +
                   "(else 1))) (write (f (read)))")
            .output == "1");
  CHECK(run_source("(write (let* ((x 0)" + repeated("(x (+ x 1))", 20'000) + ") x))").output ==
        "20000");
  CHECK(run_source("(write (pair? '" + repeated("(", 200'000) + repeated(")", 200'002)).output ==
        "#t");
}

}  // namespace
}  // namespace mtvm::testing

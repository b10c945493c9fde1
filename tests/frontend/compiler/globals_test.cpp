#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"
#include "vm/io/printer.h"

namespace mtvm::testing {

TEST_CASE("a global that is defined once is a constant") {
  Listing code{calling("(define size 12) (define (f x) (+ x size))", "f", "1")};
  CHECK(code.value() == "13");
  CHECK(code.count("f", "AddConstant") == 1);
  CHECK(code.count("f", "Global") == 0);
}

TEST_CASE("a global that is assigned is read from its cell") {
  Listing code{calling("(define size 12) (define (f x) (+ x size)) (set! size 2)", "f", "1")};
  CHECK(code.value() == "3");
  CHECK(code.count("f", "Global") == 1);
}

TEST_CASE("a global cannot be used before its definition has run") {
  CHECK_THROWS_AS(Listing{"(define (f) (g)) (f) (define (g) 1)"}, vm::Uncaught);
  CHECK_THROWS_AS(Listing{"(define (f) n) (f) (define n 1)"}, vm::Uncaught);
  CHECK_THROWS_AS(Listing{"(define a b) (define (b) 1)"}, vm::Uncaught);
}

TEST_CASE("a program's own definition of a built-in takes over when it runs") {
  const std::string program =
      "(define (f) (square 3)) (define before (f)) (define (square x) 0) (list before (f))";
  CHECK(Listing{program}.value() == "(9 0)");
}

TEST_CASE("a redefinition reaches code that is running, and code that inlined the old one") {
  frontend::Session session{{}};
  const auto value_of = [&](const std::string& text) {
    return vm::print_to_string(session.machine(), session.evaluate(text));
  };
  session.evaluate(R"(
    (define (twice x) (* 2 x))
    (define (f pair change)
      (let ((before (twice (car pair))))
        (eval change (interaction-environment))
        (list before (twice (car pair))))))");
  CHECK(value_of("(f '(1 . 5) '(define car cdr))") == "(2 10)");
  CHECK(value_of("(f '(1 . 5) '(set! * +))") == "(10 7)");
  CHECK(value_of("(f '(1 . 5) '(define (twice x) 'gone))") == "(7 gone)");
}

}  // namespace mtvm::testing

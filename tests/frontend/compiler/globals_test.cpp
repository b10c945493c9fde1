#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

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

TEST_CASE("a procedure that was stored away sees a built-in until it is redefined") {
  const std::string store = GENERATE("(vector-set! box 0 f)", "(set! box (vector f))");
  CHECK(Listing{"(define box (vector 0)) (define (f) (square 3)) (define ignored " + store +
                ") (define before ((vector-ref box 0))) (define (square x) 0) (list before (f))"}
            .value() == "(9 0)");
}

TEST_CASE("eval reaches the program's definitions by whatever way it is called") {
  const std::string use = GENERATE("(eval 'x)", "(apply eval '(x))", "(car (map eval '(x)))",
                                   "(let ((e eval)) (e 'x))");
  CHECK(Listing{"(define x 5) " + use}.value() == "5");
}

}  // namespace mtvm::testing

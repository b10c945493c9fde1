#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {

TEST_CASE("internal definitions that form no cycle need no assignment") {
  Listing code{calling(
      "(define (f x) (define (g) (+ a b)) (define a (* x x)) (define b (+ a 1)) (g))", "f", "3")};
  CHECK(code.value() == "19");
  CHECK(code.count("f", "Make1") == 0);
}

TEST_CASE("internal definitions run in order, and may be cyclic") {
  CHECK(Listing{R"((let ((log '()))
                     (define (note! x) (set! log (cons x log)) x)
                     (define ring (cons (note! 1) (lambda () other)))
                     (define other (cons (note! 2) (lambda () ring)))
                     (list log (car ((cdr ((cdr ring))))))))"}
            .value() == "((2 1) 1)");
}

TEST_CASE("an internal variable cannot be read before its definition has run") {
  CHECK_THROWS_AS(Listing{"(letrec ((a (list b)) (b (list 1))) a)"}, vm::Uncaught);
}

}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {

TEST_CASE("a local procedure that does not escape needs no closure") {
  Listing code{calling(
      "(define (f l k) (let scale ((l l)) (if (null? l) l (cons (* k (car l)) (scale (cdr l))))))",
      "f", "'(1 2 3) 2")};
  CHECK(code.value() == "(2 4 6)");
  CHECK(code.count("f", "Make1") == 0);
  CHECK(code.count("scale", "Load") == 0);
}

TEST_CASE("a closure holds only what it uses") {
  Listing code{calling("(define (f a b c) (lambda () b))", "f", "1 2 3")};
  CHECK(code.count("f", "Make1") == 1);
}

TEST_CASE("an assigned variable has a box only if a closure or a continuation can share it") {
  const std::string counter = "(define (f g) (let ((n 0)) (g) (set! n (+ n 1)) n))";
  CHECK(Listing{calling(counter, "f", "list")}.count("f", "Make1") == 0);
  CHECK(Listing{"(define k #f)" + counter +
                "(let ((n (apply f (list (lambda () (call/cc (lambda (c) (set! k c))))))))"
                "  (if (< n 3) (k #f) n))"}
            .value() == "3");
}

}  // namespace mtvm::testing

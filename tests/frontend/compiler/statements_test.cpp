#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {
namespace {

TEST_CASE("after a continuation re-enters a top-level form, a program goes on where it was") {
  const std::string ending = GENERATE("seen", "(eval 'seen)");
  CHECK(Listing{R"(
    (define k #f)
    (define seen '())
    (define (see! x) (set! seen (cons x seen)))
    (begin (define x (call/cc (lambda (here) (set! k here) 1))) (see! x))
    (see! 'between)
    (when (< x 5) (k (+ x 1)))
    (see! 'end))" +
                ending}
            .value() == "(end 2 between 1)");
}

}  // namespace
}  // namespace mtvm::testing

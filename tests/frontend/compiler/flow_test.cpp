#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {

TEST_CASE("a loop's new values are computed in place") {
  Listing code{calling("(define (f l sum) (if (null? l) sum (f (cdr l) (+ sum (car l)))))", "f",
                       "'(1 2 3) 0")};
  CHECK(code.value() == "6");
  CHECK(code.count("f", "Move") == 0);
}

TEST_CASE("nested tests branch straight to their arms") {
  Listing code{calling("(define (f a b c) (if (or (and a (not b)) c) 1 2))", "f", "#t #t #f")};
  CHECK(code.value() == "2");
  CHECK(code.count("f", "IfFalse") == 3);
  CHECK(code.count("f", "Jump") == 0);
}

TEST_CASE("a register that is dead keeps nothing alive") {
  frontend::SessionOptions options;
  options.machine.collector.max_heap = std::uint64_t{8} << 20;
  options.machine.collector.nursery_size = std::uint64_t{256} << 10;
  const std::string walk = R"(
    (define (from n) (cons n (delay (from (+ n 1)))))
    (define (drop-stream s n) (if (= n 0) s (drop-stream (force (cdr s)) (- n 1))))
    (define (f n) (let ((s (from 0))) (list (car s) (car (drop-stream s n))))))";
  CHECK(Listing{calling(walk, "f", "1000000"), options}.value() == "(0 1000000)");
}

}  // namespace mtvm::testing

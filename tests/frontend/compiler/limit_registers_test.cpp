#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {

TEST_CASE("any number of variables may be live, also in a continuation that is re-entered") {
  frontend::SessionOptions options;
  options.machine.memory[memory::Space::stack].page_size = GENERATE(256, 4096);
  options.machine.collector.stress = true;
  std::string bindings;
  std::string sum;
  for (int index = 0; index < 200; ++index) {
    bindings += "(v" + std::to_string(index) + " (list (next!)))";
    sum += " (car v" + std::to_string(index) + ")";
  }
  const std::string program = R"(
    (define count 0)
    (define saved '())
    (define (next!)
      (set! count (+ count 1))
      (if (= count 150) (call/cc (lambda (k) (set! saved (list k)) 150)) count))
    (define sums '())
    (set! sums (cons (let ()" +
                              bindings + ") (+" + sum + R"()) sums))
    (when (pair? saved)
      (let ((k (car saved))) (set! saved '()) (set! count 150) (k 1150)))
    sums)";
  CHECK(Listing{program, options}.value() == "(21100 20100)");
}

}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {
namespace {

TEST_CASE("a literal is one object, however its code is compiled") {
  frontend::SessionOptions options;
  options.optimize = GENERATE(false, true);
  options.machine.collector.stress = true;
  const std::string program = R"(
    (define (pair) '(1 . 2))
    (define text (lambda () "abc"))
    (define cell (let ((unused (list 0))) (lambda () '#(0))))
    (set-car! (pair) 9)
    (string-set! (text) 0 #\z)
    (vector-set! (cell) 0 5)
    (list (car (pair)) (text) (vector-ref (cell) 0) (eq? (pair) (pair)) (equal? (pair) '(1 . 2))))";
  CHECK(Listing{program, options}.value() == R"((9 "zbc" 5 #t #f))");
  frontend::Session session{options};
  CHECK(value_in(session, program) == R"((9 "zbc" 5 #t #f))");
}

TEST_CASE("the literals of an eval die with it") {
  frontend::SessionOptions options;
  options.machine.collector.max_heap = std::uint64_t{32} << 20;
  const std::string use =
      GENERATE("`(vector-length ',big)", "`((car (list (lambda () (vector-length ',big)))))",
               "`(call/cc (lambda (k) (k (vector-length ',big))))");
  CHECK(Listing{"(do ((i 0 (+ i 1)) (sum 0 (let ((big (make-vector 20000 0))) (+ sum (eval " + use +
                    "))))) ((= i 300) sum))",
                options}
            .value() == "6000000");
}

TEST_CASE("a closure or continuation keeps the literals of its eval") {
  CHECK(Listing{R"(
    (define k #f)
    (define closure (eval '(lambda () '(kept))))
    (let ((seen (eval '(let ((x (call/cc (lambda (here) (set! k here) 0)))) (cons x '("too"))))))
      (eval ''(other))
      (collect-garbage)
      (if (eqv? (car seen) 0) (k 1) (list (closure) seen))))"}
            .value() == R"(((kept) (1 "too")))");
}

TEST_CASE("a long record may be made of literals") {
  frontend::SessionOptions options;
  options.machine.memory[memory::Space::stack].page_size = 256;
  frontend::Session session{options};
  std::string scopes;
  for (int count = 0; count < 40; ++count) scopes += "(x (cons (vector) x))";
  CHECK(value_in(session,
                 "(let () (define-record-type wide (make a b c d e f g h i j k l) #f "
                 "(a first) b c d e f g h i j k (l last)) (define x (list))"
                 "(let* (" +
                     scopes + R"() (let ((r (make "a" 1 2 3 4 5 6 7 8 9 x "l")))
                            (list (first r) (last r) (length x))))))") == R"(("a" "l" 40))");
}

}  // namespace
}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"
#include "tests/support/temporary_directory.h"
#include "vm/printer/printer.h"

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

TEST_CASE("in a session, earlier code follows each later meaning of a name") {
  frontend::Session session{{}};
  const auto value_of = [&](const std::string& text) {
    return vm::print_to_string(session.machine(), session.evaluate(text));
  };
  const auto import_version = [&](const std::string& version) {
    session.evaluate(
        "(define-library (v) (export version) (import (scheme base))"
        "  (begin (define (version) " +
        version + "))) (import (v))");
  };
  session.evaluate("(define (early) (version))");
  import_version("1");
  CHECK(value_of("(early)") == "1");
  session.evaluate("(define (later) (version))");
  import_version("2");
  CHECK(value_of("(list (early) (later))") == "(2 2)");
  session.evaluate("(define-syntax version (syntax-rules () ((_) 3))) (define (version) 4)");
  CHECK(value_of("(list (early) (later))") == "(4 4)");
}

TEST_CASE("a built-in outlives a redefinition that never ran") {
  frontend::Session session{{}};
  CHECK_THROWS_AS(session.evaluate("(begin (car 0) (define (square x) 0))"), vm::Uncaught);
  CHECK(session.evaluate("(square 3)") == vm::Value::fixnum(9));
}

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

TEST_CASE("a library whose body failed is forgotten, so that importing it reads it again") {
  const TemporaryDirectory directory;
  frontend::SessionOptions options;
  options.search_path = {directory.path("")};
  frontend::Session session{options};
  const auto write_library = [&](const std::string& name, const std::string& value) {
    directory.write(name + ".sld", "(define-library (" + name + ") (export " + name +
                                       ") (import (scheme base)) (begin (define " + name + " " +
                                       value + ")))");
  };
  write_library("sound", "(+ 1 0)");
  write_library("faulty", "(car 0)");
  CHECK_THROWS_AS(session.evaluate("(import (sound) (faulty))"), vm::Uncaught);
  session.recover();
  write_library("sound", "10");
  write_library("faulty", "2");
  CHECK(session.evaluate("(import (sound) (faulty)) (+ sound faulty)") == vm::Value::fixnum(3));
}

}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include <fmt/core.h>

#include <array>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {
namespace {

// How a body defines variable N, given the next one's number, and how it gets x + N from it.
struct Shape {
  const char* definition;
  const char* use;
};

constexpr std::array shapes{
    Shape{"(define v{0} (+ x {0}))", "v{0}"},
    Shape{"(define v{0} x) (set! v{0} (+ v{0} 1))", "(begin (set! v{0} (+ v{0} {0} -1)) v{0})"},
    Shape{"(define v{0} x) (define (add{0}! n) (set! v{0} (+ v{0} n)))",
          "(begin (apply add{0}! '({0})) v{0})"},
    Shape{"(define (v{0}) (+ x {0}))", "(apply v{0} '())"},
    Shape{"(define (v{0} on) (if on (v{1} #f) (+ x {0})))", "(apply v{0} '(#f))"},
};

// A procedure of x, all of whose variables are live at its end, where it lists their values.
std::string with_live_variables(const Shape& shape, int count, const std::string& pause = "") {
  std::string definitions;
  std::string uses;
  for (int index = 0; index < count; ++index) {
    definitions += fmt::format(fmt::runtime(shape.definition), index, (index + 1) % count);
    uses += ' ' + fmt::format(fmt::runtime(shape.use), index);
  }
  return "(define (f x) " + definitions + pause + " (list" + uses + "))";
}

TEST_CASE("code grows in proportion to the number of live variables") {
  const Shape shape = GENERATE(from_range(shapes));
  CAPTURE(shape.definition);
  const auto instructions_run = [&](int count) {
    frontend::SessionOptions options;
    options.machine.memory.observed = true;
    frontend::Session session{options};
    session.evaluate(with_live_variables(shape, count));
    session.machine().instructions() = 0;
    CHECK(value_in(session, fmt::format("(equal? (f 7) (iota {} 7))", count)) == "#t");
    return session.machine().instructions();
  };
  CHECK(instructions_run(15000) < 4 * instructions_run(5000));
}

TEST_CASE("code grows in proportion to the depth of nested lambdas") {
  const auto instructions_run = [](int depth) {
    std::string calls;
    std::string uses;
    for (int index = 0; index < depth; ++index) {
      calls += fmt::format("(pass {0} (lambda (v{0}) ", index);
      uses += fmt::format(" v{}", index);
    }
    frontend::SessionOptions options;
    options.machine.memory.observed = true;
    frontend::Session session{options};
    session.evaluate("(define pass #f) (set! pass (lambda (x k) (k x)))");
    // The first variable is also used after the scope of its pack.
    session.evaluate(fmt::format("(define (g first) (cons {}(list first{}){} (list first)))", calls,
                                 uses, std::string(2 * depth, ')')));
    session.machine().instructions() = 0;
    CHECK(value_in(session, fmt::format("(equal? (g -1) (list (iota {} -1) -1))", depth + 1)) ==
          "#t");
    return session.machine().instructions();
  };
  CHECK(instructions_run(3000) < 4 * instructions_run(1000));
}

TEST_CASE("a packed variable is still one variable when a continuation is re-entered") {
  const std::string pause = "(call/cc (lambda (here) (set! k here)))";
  CHECK(Listing{"(define k #f)" + with_live_variables(shapes[2], 1200, pause) + R"(
    (define rounds 0)
    (let ((found (f 0)))
      (set! rounds (+ rounds 1))
      (if (< rounds 3) (k #f) (equal? found (iota 1200 0 3)))))"}
            .value() == "#t");
}

}  // namespace
}  // namespace mtvm::testing

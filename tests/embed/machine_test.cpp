#include "mtvm/machine.h"

#include <catch2/catch.hpp>
#include <future>
#include <limits>

#include "tests/support/temporary_directory.h"

namespace mtvm {
namespace {

using Catch::Contains;

TEST_CASE("values cross in both directions") {
  Machine machine;
  const Value identity = machine.evaluate("(lambda (x) x)");
  const auto echo = [&](const Value& value) { return machine.call(identity, {value}); };
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t number : {Limits::min(), std::int64_t{0}, Limits::max()}) {
    CHECK(echo(number).as_integer() == number);
  }
  CHECK(echo(1e300).as_real() == 1e300);
  CHECK(echo("λ page").as_string() == "λ page");
  CHECK_FALSE(echo(false).is_true());
  CHECK(echo(0).is_true());
  CHECK(echo(Value::list({1, Value::list({"deep"})})).as_list()[1].as_list()[0].as_string() ==
        "deep");
  CHECK(machine.evaluate("1/4").as_real() == 0.25);
  CHECK(machine.evaluate("'name").as_string() == "name");
  CHECK(machine.evaluate("(values 1 2 3)").as_list().size() == 3);
  CHECK(machine.evaluate("#(4 5)").as_list()[1].as_integer() == 5);
  CHECK(machine.call(machine.evaluate("+"), Value::List(500, 2)).as_integer() == 1000);
}

TEST_CASE("a value of the wrong type is refused") {
  Machine machine;
  CHECK_THROWS_WITH(machine.evaluate("(expt 2 63)").as_integer(), Contains("fits 64 bits"));
  CHECK_THROWS_WITH(machine.evaluate("1.5").as_integer(), Contains("got an inexact real"));
  CHECK_THROWS_WITH(machine.evaluate("car").as_string(), Contains("expected a string"));
  CHECK_THROWS_AS(machine.evaluate("(circular-list 1)").as_list(), SchemeError);
  CHECK_THROWS_AS(machine.call(5), SchemeError);
  CHECK_THROWS_AS(Value(std::numeric_limits<std::uint64_t>::max()), std::out_of_range);
}

TEST_CASE("a value keeps its object through collections, and no longer") {
  Machine machine({.heap = {.frames = 8, .store = "memory"}, .max_heap = 16 << 20});
  const Value kept = machine.evaluate("(define original (list \"kept\")) original");
  const Value make = machine.evaluate("(lambda () (make-bytevector 1000000 0))");
  for (int round = 0; round < 60; ++round) machine.call(make);
  CHECK(machine.statistics().minor_collections > 0);
  machine.evaluate("(collect-garbage)");
  CHECK(machine.statistics().major_collections > 0);
  CHECK(kept.as_list()[0].as_string() == "kept");
  CHECK(machine.call(machine.evaluate("eq?"), {kept, machine.evaluate("original")}).is_true());

  Value::List hoard;
  const auto fill = [&] {
    for (int round = 0; round < 60; ++round) hoard.push_back(machine.call(make));
  };
  CHECK_THROWS_WITH(fill(), Contains("max-heap"));
  hoard.clear();
  CHECK_NOTHROW(machine.call(make));
}

TEST_CASE("a value is good only in its own machine") {
  Machine other;
  Value pair;
  {
    Machine machine;
    pair = machine.evaluate("(list 1)");
    CHECK_THROWS_WITH(other.define("x", pair), Contains("another machine"));
  }
  CHECK_THROWS_WITH(pair.as_list(), Contains("destroyed"));
  CHECK(other.evaluate("(+ 1 2)").as_integer() == 3);
}

TEST_CASE("errors leave the machine usable") {
  std::string output;
  Machine machine({.output = [&](std::string_view text) { output += text; }});
  CHECK_THROWS_WITH(machine.evaluate("\n(car 5)", "here.scm"), Contains("here.scm:2:1"));
  CHECK_THROWS_AS(machine.evaluate("(unclosed"), SchemeError);
  CHECK_THROWS_WITH(machine.evaluate(R"(
    (dynamic-wind list
                  (lambda () (dynamic-wind list (lambda () (error "first")) (lambda () (car 0))))
                  (lambda () (display "left"))))"),
                    Contains("first"));
  CHECK(output == "left");
  CHECK_THROWS_MATCHES(machine.evaluate("(exit 7)"), Exit,
                       Catch::Predicate<Exit>([](const Exit& exit) { return exit.status() == 7; }));
  machine.evaluate("(display 42)");
  CHECK(output == "left42");
}

TEST_CASE("Scheme calls C++ functions") {
  Machine machine;
  Value saved;
  machine.define("save", 1, [&](const Value::List& arguments) { return saved = arguments[0]; });
  machine.define("how many", Machine::any_arity, [](const Value::List& all) { return all.size(); });
  machine.define("fail", 0, [](const Value::List&) -> Value { throw std::runtime_error("no"); });
  machine.define("nest", 0, [&](const Value::List&) { return machine.evaluate("1"); });
  machine.define("leap", 0, [](const Value::List&) -> Value { throw 5; });
  machine.define("offset", 100);

  machine.evaluate("(save (lambda (x) (+ x offset))) (collect-garbage)");
  CHECK(machine.call(saved, {1}).as_integer() == 101);
  CHECK(machine.evaluate("(apply |how many| (iota 1000))").as_integer() == 1000);
  CHECK(machine.evaluate("(guard (e (#t (error-object-message e))) (fail))").as_string() ==
        "fail: no");
  CHECK_THROWS_WITH(machine.evaluate("(save)"), Contains("save: expected 1 argument, got 0"));
  CHECK_THROWS_WITH(machine.evaluate("(nest)"), Contains("cannot run the same machine"));
  CHECK_THROWS_AS(machine.evaluate("(leap)"), int);
  machine.define("offset", 200);
  CHECK(machine.call(saved, {1}).as_integer() == 201);
}

TEST_CASE("a redefinition lets go of the old value") {
  Machine machine({.max_heap = 16 << 20});
  for (int round = 0; round < 60; ++round) machine.define("text", std::string(1 << 20, 'x'));
  CHECK(machine.evaluate("(string-length text)").as_integer() == 1 << 20);
}

TEST_CASE("a C++ function lives as long as Scheme can call it") {
  Machine machine;
  const auto captured = std::make_shared<int>(7);
  machine.define("old", 0, [captured](const Value::List&) { return *captured; });
  machine.evaluate("(define alias old)");
  machine.define("old", false);
  CHECK(machine.evaluate("(collect-garbage) (alias)").as_integer() == 7);
  machine.evaluate("(set! alias #f) (collect-garbage)");
  CHECK(captured.use_count() == 1);
}

TEST_CASE("threads run a machine each") {
  const auto digits_of_factorial = [] {
    Machine machine({.heap = {.frames = 8}});
    return machine.evaluate("(string-length (number->string (fold * 1 (iota 5000 1))))")
        .as_integer();
  };
  auto other = std::async(std::launch::async, digits_of_factorial);
  CHECK(digits_of_factorial() == 16326);
  CHECK(other.get() == 16326);
}

TEST_CASE("a machine takes options and keeps statistics") {
  Machine machine({.heap = {.policy = "fifo", .frames = 4}, .observed = true});
  machine.evaluate("(length (iota 10000))");
  CHECK(machine.statistics().heap.evictions > 30);
  CHECK(machine.statistics().instructions > 0);
  machine.reset_statistics();
  CHECK(machine.statistics().heap.faults == 0);

  const testing::TemporaryDirectory empty;
  CHECK_THROWS_AS(Machine({.heap = {.policy = "best"}}), std::invalid_argument);
  CHECK_THROWS_AS(Machine({.max_stack = 1}), std::invalid_argument);
  CHECK_THROWS_AS(Machine({.heap = {.store = "unix:" + empty.path("absent")}}), StoreError);
}

}  // namespace
}  // namespace mtvm

// Ctrl-C stops every primitive whose time its arguments decide.

#include <catch2/catch.hpp>
#include <vector>

#include "vm/data/equivalence.h"
#include "vm/data/objects.h"
#include "vm/machine.h"
#include "vm/machine_options.h"
#include "vm/primitives/primitive.h"

namespace mtvm::vm {
namespace {

// Nothing collects outside the evaluator, so values stay good.
struct PrimitiveCalls {
  Value call(std::string_view name, const std::vector<Value>& arguments = {}) {
    return find_primitive(name).function(machine, arguments.data(), arguments.size());
  }
  void check_stops(std::string_view name, const std::vector<Value>& arguments) {
    CAPTURE(name);
    machine.attention().request(Attention::interrupt);
    CHECK_THROWS_AS(call(name, arguments), Interrupted);
    machine.attention().take(Attention::interrupt);
  }

  Machine machine{MachineOptions{}};
  static constexpr Value zero = from_size(0);
  static constexpr Value many = from_size(1'200'000);
};

}  // namespace

TEST_CASE_METHOD(PrimitiveCalls, "an interrupt abandons a long product, and the next is right") {
  const Value half = call("expt", {from_size(3), from_size(1'500'000)});
  check_stops("*", {half, half});
  CHECK(is_eqv(machine.heap(), call("*", {half, half}),
               call("expt", {from_size(3), from_size(3'000'000)})));
}

TEST_CASE_METHOD(PrimitiveCalls, "an interrupt stops work on a long string") {
  const Value text = call("make-string", {many, Value::character(GENERATE(U'a', U'λ'))});
  for (const auto* name : {"string-copy", "string-append", "string-upcase", "string->utf8",
                           "string->list", "string->symbol", "string-hash", "open-input-string"}) {
    check_stops(name, {text});
  }
  check_stops("string-copy!", {text, zero, text, from_size(1)});
  for (const auto* name : {"display", "write", "write-string"}) {
    check_stops(name, {text, call("open-output-string")});
  }
  check_stops("read-line", {call("open-input-string", {text})});
}

TEST_CASE_METHOD(PrimitiveCalls, "an interrupt stops work on a long vector or bytevector") {
  const Value vector = call("make-vector", {from_size(200'000)});
  for (const auto* name : {"vector-copy", "vector-append", "vector->list"}) {
    check_stops(name, {vector});
  }
  check_stops("vector-copy!", {vector, zero, vector, from_size(1)});
  const Value bytes = call("make-bytevector", {many});
  for (const auto* name : {"bytevector-copy", "utf8->string", "open-input-bytevector"}) {
    check_stops(name, {bytes});
  }
  check_stops("write", {bytes, call("open-output-string")});
  check_stops("write-bytevector", {bytes, call("open-output-bytevector")});
  check_stops("read-bytevector", {many, call("open-input-bytevector", {bytes})});
}

TEST_CASE_METHOD(PrimitiveCalls, "an interrupt stops a walk along a long list") {
  const Value list = call("make-list", {from_size(20'000), zero});
  for (const auto* name : {"length", "list?", "reverse", "list-copy", "last-pair"}) {
    check_stops(name, {list});
  }
  check_stops("memq", {many, list});
  check_stops("list-tail", {list, from_size(20'000)});
}

}  // namespace mtvm::vm

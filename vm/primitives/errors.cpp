// Error objects, and the errors that compiled code and frontend/scheme/library/ raise.

#include <array>

#include "vm/data/objects.h"
#include "vm/primitives/arguments.h"
#include "vm/printer/printer.h"

namespace mtvm::vm {
namespace {

Value new_error_object(Machine& machine, Value message, Value irritants) {
  return make_error_object(machine.heap(), ErrorKind::general, message, irritants);
}

Value test_error_object(Machine& machine, Value value) {
  return Value::boolean(machine.heap().is(value, Kind::error));
}

template <ErrorKind kind>
Value test_error_kind(Machine& machine, Value value) {
  Heap& heap = machine.heap();
  return Value::boolean(heap.is(value, Kind::error) &&
                        heap.field(value, error_kind).as_fixnum() == static_cast<int>(kind));
}

template <ErrorField field>
Value error_object_field(Machine& machine, Value error) {
  expect_object(machine.heap(), error, Kind::error);
  return machine.heap().field(error, field);
}

Value report_string(Machine& machine, Value raised) {
  return make_string(machine.heap(), std::string_view{describe_raised(machine, raised)});
}

// `wrong_argument`, for procedures that are written in Scheme.
Value refuse_argument(Machine& machine, Value who, Value expected, Value got) {
  throw Error(
      machine.symbols().name(who) + ": expected " + to_utf8(machine.heap(), expected) + ", got",
      {got});
}

Value fail_unbound(Machine& /*machine*/, Value name) {
  throw Error("variable used before its definition:", {name});
}

Value leave_uncaught(Machine& /*machine*/, Value raised) { throw Uncaught{raised}; }

}  // namespace

PrimitiveTable errors_primitives() {
  static constexpr std::array table{
      predicate<test_error_object>("error-object?", library::base, Effect::none),
      predicate<test_error_kind<ErrorKind::file>>("file-error?", library::base, Effect::none),
      predicate<test_error_kind<ErrorKind::read>>("read-error?", library::base, Effect::none),
      primitive<error_object_field<error_message>>("error-object-message", library::base)
          .with(Trait::confined),
      primitive<error_object_field<error_irritants>>("error-object-irritants", library::base)
          .with(Trait::confined),
      primitive<report_string>("condition/report-string", library::extras),
      primitive<new_error_object>("%make-error", library::internal).with(Trait::confined),
      primitive<refuse_argument>("%wrong-argument", library::internal).with(Trait::fails),
      primitive<fail_unbound>("%fail-unbound", library::internal)
          .with(Trait::fails)
          .as(Intrinsic::fail_unbound),
      primitive<leave_uncaught>("%uncaught", library::internal, Effect::machine),
  };
  return table;
}

}  // namespace mtvm::vm

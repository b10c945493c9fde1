// The primitives of procedures, continuations and multiple values.

#include <fmt/core.h>

#include <array>

#include "vm/code/entry_point.h"
#include "vm/data/lists.h"
#include "vm/evaluator/evaluator.h"
#include "vm/primitives/arguments.h"

namespace mtvm::vm {
namespace {

// `others` lies in the record that this fills, two registers above where each argument goes.
[[gnu::flatten]] Value apply(Machine& machine, Value procedure, Value first, Rest others) {
  const std::size_t leading = others.size();
  const Value list = leading == 0 ? first : others[leading - 1];
  Value rest = list;
  const auto argument = [&](std::size_t index) {
    if (index < leading) return index == 0 ? first : others[index - 1];
    if (rest.is_null()) return Value::absent();
    if (!rest.is_pair()) wrong_argument("a list", list);
    const Pair pair = load_pair(machine.heap(), rest);
    rest = pair.cdr;
    return pair.car;
  };
  // A circular list does not fit in registers, so counting it refuses it.
  return machine.state<Evaluator>().tail_call(procedure, argument,
                                              [&] { return leading + expect_list(machine, list); });
}

Value accepts_argument_count(Machine& machine, Value procedure, Value count) {
  const auto given = static_cast<std::size_t>(count.as_fixnum());
  return Value::boolean(
      entry_accepting(machine.code(), first_entry(machine, procedure), given).exists());
}

Value call_with_raw_continuation(Machine& machine, Value procedure) {
  return machine.state<Evaluator>().tail_call(procedure, machine.stack().capture());
}

Value resume_continuation(Machine& machine, Value continuation, Value value) {
  machine.stack().reset(continuation);
  return value;
}

Value multiple_values(Machine& machine, Rest results) {
  if (results.size() == 1) return results[0];
  Heap& heap = machine.heap();
  const Value object = heap.allocate(Header{Kind::values, results.size()});
  for (std::size_t index = 0; index < results.size(); ++index) {
    heap.initialize(field_address(object, index), results[index]);
  }
  return object;
}

std::uint64_t count_values(Heap& heap, Value results) {
  if (!results.is_object()) return 1;
  const Header header = heap.header(results);
  return header.is(Kind::values) ? header.array_length() : 1;
}

[[gnu::flatten]] Value apply_values(Machine& machine, Value procedure, Value results) {
  Heap& heap = machine.heap();
  const std::uint64_t count = count_values(heap, results);
  const auto argument = [&](std::size_t index) {
    if (index == count) return Value::absent();
    return count == 1 ? results : heap.field(results, index);
  };
  return machine.state<Evaluator>().tail_call(procedure, argument, [&] { return count; });
}

Value check_values(Machine& machine, Value results, Value expected) {
  const std::uint64_t count = count_values(machine.heap(), results);
  if (count == static_cast<std::uint64_t>(expected.as_fixnum())) return results;
  throw Error(fmt::format("expected {} value{}, got {}", expected.as_fixnum(),
                          expected.as_fixnum() == 1 ? "" : "s", count));
}

Value unchecked_field(Machine& machine, Value object, Value index) {
  return machine.heap().field(object, static_cast<std::uint64_t>(index.as_fixnum()));
}

Value test_procedure(Machine& /*machine*/, Value value) {
  return Value::boolean(value.is_procedure());
}

// A copy of the closure with the tag as one more field, which its code never reads.
Value tag_procedure(Machine& machine, Value procedure, Value tag) {
  Heap& heap = machine.heap();
  const Header header = heap.header(procedure);
  const auto length = static_cast<std::uint32_t>(header.length());
  const Value copy = Value::pointer(
      heap.allocate(Header::closure(header.code(), length + 1)).address(), Tag::closure);
  for (std::uint32_t index = 0; index <= length; ++index) {
    heap.initialize(field_address(copy, index),
                    index < length ? heap.field(procedure, index) : tag);
  }
  return copy;
}

// The tag must be an object that no closure captures as a variable.
Value has_procedure_tag(Machine& machine, Value object, Value tag) {
  if (!object.is_procedure()) return Value::boolean(false);
  const std::uint64_t length = machine.heap().header(object).length();
  return Value::boolean(length != 0 && machine.heap().field(object, length - 1) == tag);
}

Value return_unspecified(Machine& /*machine*/, Rest /*ignored*/) { return Value::unspecified(); }

}  // namespace

PrimitiveTable evaluator_primitives() {
  static constexpr std::array table{
      predicate<test_procedure>("procedure?", library::base, Effect::none),
      primitive<apply>("apply", library::base, Effect::machine)
          .with(Trait::confined)
          .as(Intrinsic::apply),
      primitive<multiple_values>("values", library::base, Effect::removable).as(Intrinsic::values),
      primitive<return_unspecified>("void", library::extras, Effect::none),
      predicate<accepts_argument_count>("%accepts?", library::internal, Effect::machine)
          .with(Trait::confined),
      primitive<tag_procedure>("%tag-procedure", library::internal).with(Trait::confined),
      predicate<has_procedure_tag>("%tagged-procedure?", library::internal).with(Trait::confined),
      primitive<call_with_raw_continuation>("%call/cc", library::internal, Effect::machine)
          .with(Trait::confined)
          .with(Trait::captures)
          .with(Shortcut::capture),
      primitive<resume_continuation>("%resume", library::internal, Effect::machine)
          .with(Trait::confined)
          .with(Shortcut::resume),
      primitive<apply_values>("%apply-values", library::internal, Effect::machine)
          .with(Trait::confined)
          .as(Intrinsic::apply_values),
      primitive<check_values>("%check-values", library::internal)
          .with(Trait::confined)
          .as(Intrinsic::check_values),
      primitive<unchecked_field>("%field", library::internal, Effect::removable)
          .as(Intrinsic::field),
  };
  return table;
}

}  // namespace mtvm::vm

// What `define-record-type` expands into. The evaluator has instructions for the usual cases.

#include <fmt/core.h>

#include <array>
#include <vector>

#include "vm/data/lists.h"
#include "vm/primitives/arguments.h"
#include "vm/printer/atoms.h"

namespace mtvm::vm {
namespace {

std::uint32_t record_type_size(Machine& machine, Value type) {
  if (!type.is_record_type()) wrong_argument("a record type", type);
  return machine.symbols().record_field_count(type);
}

bool has_record_type(Heap& heap, Value object, Value type) {
  return heap.is(object, Kind::record) && heap.header(object).record_type() == type;
}

std::uint64_t record_field_index(Machine& machine, Value object, Value type, Value index,
                                 std::string_view action) {
  if (has_record_type(machine.heap(), object, type)) {
    return expect_index(index, machine.heap().header(object).length());
  }
  const auto field =
      static_cast<std::uint32_t>(expect_index(index, record_type_size(machine, type)));
  SymbolSpace& symbols = machine.symbols();
  throw Error(fmt::format("{} field {}: expected a record of type {}, got", action,
                          symbols.name(symbols.record_field_name(type, field)),
                          record_type_label(machine, type)),
              {object});
}

Value new_record_type(Machine& machine, Value name, Value field_names) {
  std::vector<Value> fields;
  for_each_pair(machine, field_names,
                [&](Value, Value field) { fields.push_back(expect_symbol(field)); });
  return machine.symbols().make_record_type(expect_symbol(name), fields);
}

Value new_record(Machine& machine, Value type, Rest values) {
  const std::uint32_t size = record_type_size(machine, type);
  if (values.size() != size) {
    wrong_argument(fmt::format("{} field values", size), from_size(values.size()));
  }
  const Value record = machine.heap().allocate(Header::record(type, size));
  for (std::uint32_t index = 0; index < size; ++index) {
    machine.heap().initialize(field_address(record, index), values[index]);
  }
  return record;
}

Value test_record(Machine& machine, Value object, Value type) {
  return Value::boolean(has_record_type(machine.heap(), object, type));
}

Value read_record_field(Machine& machine, Value object, Value type, Value index) {
  return machine.heap().field(object, record_field_index(machine, object, type, index, "reading"));
}

Value write_record_field(Machine& machine, Value object, Value type, Value index, Value value) {
  machine.heap().set_field(object, record_field_index(machine, object, type, index, "setting"),
                           value);
  return Value::unspecified();
}

}  // namespace

PrimitiveTable records_primitives() {
  static constexpr std::array table{
      primitive<new_record_type>("%make-record-type", library::internal)
          .as(Intrinsic::make_record_type),
      primitive<new_record>("%make-record", library::internal)
          .with(Trait::confined)
          .as(Intrinsic::make_record),
      predicate<test_record>("%record?", library::internal, Effect::none).as(Intrinsic::is_record),
      primitive<read_record_field>("%record-ref", library::internal)
          .with(Trait::confined)
          .as(Intrinsic::record_ref),
      primitive<write_record_field>("%record-set!", library::internal, Effect::mutates)
          .with(Trait::confined)
          .as(Intrinsic::record_set),
  };
  return table;
}

}  // namespace mtvm::vm

#include <catch2/catch.hpp>

#include "tests/support/tiny_machine.h"

namespace mtvm::vm {
namespace {

using testing::tiny_machine;
using Extent = Collector::Extent;

TEST_CASE("A list is promoted in cdr order, each element beside its pair") {
  Machine machine(tiny_machine(0));
  Heap& heap = machine.heap();
  Value list = Value::null();
  for (int count = 0; count < 1000; ++count)
    list = heap.cons(heap.cons(Value::null(), Value::null()), list);
  const Cell root = machine.symbols().add_cell(list);
  machine.collector().collect(Extent::due);

  int in_order = 0;
  for (list = machine.symbols().load(root); heap.cdr(list).is_pair(); list = heap.cdr(list)) {
    in_order += heap.car(list).address() == list.address() + granule_size &&
                heap.cdr(list).address() == list.address() + 2 * granule_size;
  }
  CHECK(in_order == 999);
}

TEST_CASE("What old cells hold is promoted in the order of those cells") {
  // The remembered set has one way to sort a few ranges, and another for many.
  const std::uint64_t count = GENERATE(50, 5000);
  Machine machine(tiny_machine(0));
  Heap& heap = machine.heap();
  const Value table = heap.make_filled(Kind::vector, 500'000, Value::null());
  machine.symbols().add_cell(table);
  REQUIRE_FALSE(heap.is_young(table));
  for (std::uint64_t step = 0; step < count; ++step) {
    heap.set_field(table, step * 7919 % count * 97, heap.cons(Value::null(), Value::null()));
  }
  machine.collector().collect(Extent::due);

  std::uint64_t ascending = 0;
  for (std::uint64_t index = 1; index < count; ++index) {
    ascending +=
        heap.field(table, index * 97).address() > heap.field(table, (index - 1) * 97).address();
  }
  CHECK(ascending == count - 1);
}

TEST_CASE("Nesting deeper than the collector's work lists survives") {
  constexpr std::int64_t depth = 100'000;
  Machine machine(tiny_machine(GENERATE(4, 0), 4096));
  Heap& heap = machine.heap();
  Value nest = Value::null();
  for (std::int64_t level = 0; level < depth; ++level) {
    nest = heap.cons(nest, heap.cons(Value::fixnum(level), Value::null()));
  }
  const Cell root = machine.symbols().add_cell(nest);
  machine.collector().collect(Extent::full);

  CHECK(machine.collector().statistics().live_bytes == 2 * depth * granule_size);
  std::int64_t level = depth;
  for (nest = machine.symbols().load(root); nest.is_pair(); nest = heap.car(nest)) {
    if (heap.car(heap.cdr(nest)) != Value::fixnum(level - 1)) break;
    --level;
  }
  CHECK(level == 0);
}

TEST_CASE("A cell stays remembered however often one primitive rewrites it") {
  Machine machine(tiny_machine(0));
  Heap& heap = machine.heap();
  constexpr std::uint64_t length = 1000;
  const Value table = heap.make_filled(Kind::vector, length, Value::null());
  machine.symbols().add_cell(table);
  REQUIRE_FALSE(heap.is_young(table));
  for (std::uint64_t step = 0; step < 300 * length; ++step) {
    const std::uint64_t index = step * 7 % length / (step < length ? 1 : 2);
    heap.set_field(table, index, Value::null());
    heap.set_field(table, index, heap.cons(Value::null(), Value::null()));
  }
  machine.collector().collect(Extent::full);
  CHECK(machine.collector().statistics().live_bytes ==
        length * granule_size + heap.header(table).size_in_bytes());
}

}  // namespace
}  // namespace mtvm::vm

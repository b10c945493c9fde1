#include "vm/gc/collector.h"

#include <catch2/catch.hpp>
#include <random>

#include "tests/support/tiny_machine.h"

namespace mtvm::vm {
namespace {

using testing::grow_list;
using testing::kibibyte;
using testing::mebibyte;
using testing::safe_point;
using testing::tiny_machine;

bool is_heap_limit(const Error& error) {
  return error.kind() == ErrorKind::limit &&
         std::string(error.what()).find("--max-heap") != std::string::npos;
}
const auto names_heap_limit = Catch::Predicate<Error>(is_heap_limit);

TEST_CASE("Scattered survivors leave the heap within three times its live data") {
  const std::uint64_t most_fields = GENERATE(1, 10, 300);
  CAPTURE(most_fields);
  MachineOptions options = tiny_machine(0, 4096);
  options.collector.nursery_size = 16 * kibibyte;
  Machine machine(options);
  Heap& heap = machine.heap();

  const std::uint64_t slots = 200'000 / (most_fields + 4);
  const Value table = heap.make_filled(Kind::vector, slots, Value::null());
  const Cell root = machine.symbols().add_cell(table);
  std::vector<std::uint64_t> sizes(slots);
  std::uint64_t live = heap.header(table).size_in_bytes();
  std::uint64_t peak_live = 0;
  std::mt19937_64 random(most_fields);
  for (std::uint64_t step = 0; step < 25 * slots; ++step) {
    const std::uint64_t slot = random() % slots;
    const Value object = heap.make_filled(Kind::vector, 1 + random() % most_fields, Value::null());
    heap.set_field(machine.symbols().load(root), slot, object);
    live -= std::exchange(sizes[slot], heap.header(object).size_in_bytes());
    live += sizes[slot];
    peak_live = std::max(peak_live, live);
    safe_point(machine);
  }
  CHECK(machine.collector().statistics().promoted_bytes > 10 * peak_live);
  CHECK(machine.collector().statistics().peak_old_bytes <= 3 * peak_live);
}

TEST_CASE("Passing --max-heap is an error that a program can survive") {
  MachineOptions options = tiny_machine(0);
  options.collector.max_heap = mebibyte;
  options.collector.enabled = GENERATE(true, false);
  Machine machine(options);
  const Cell list = machine.symbols().add_cell(Value::null());
  constexpr std::int64_t pairs_that_fit = mebibyte / granule_size;

  CHECK_THROWS_MATCHES(machine.heap().allocate({Kind::vector, Header::max_length}), Error,
                       names_heap_limit);
  grow_list(machine, list, pairs_that_fit - 1);
  CHECK_THROWS_MATCHES(grow_list(machine, list, pairs_that_fit / 8), Error, names_heap_limit);
  grow_list(machine, list, 1000);  // A handler has room.
  for (int round = 0; round < 5 && options.collector.enabled; ++round) {
    machine.symbols().store(list, Value::null());
    grow_list(machine, list, pairs_that_fit - 1);
  }
}

}  // namespace
}  // namespace mtvm::vm

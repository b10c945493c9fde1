#include "vm/spaces/heap.h"

#include <catch2/catch.hpp>
#include <random>

#include "tests/support/tiny_machine.h"

namespace mtvm::vm {
namespace {

using testing::grow_list;
using testing::tiny_machine;

TEST_CASE("With the collector off the heap is one run of cells from address zero") {
  MachineOptions options = tiny_machine(0);
  options.collector.enabled = false;
  Machine machine(options);
  Heap& heap = machine.heap();
  const Cell list = machine.symbols().add_cell(Value::null());
  grow_list(machine, list, 10'000);
  CHECK(machine.symbols().load(list).address() == HeapAddress{9'999 * granule_size});
  heap.count_allocations();
  CHECK(heap.pager().counters().allocations == 20'000);
  CHECK(machine.collector().statistics().minor == 0);
}

TEST_CASE("Copying between overlapping ranges of the heap is memmove") {
  Machine machine(tiny_machine(GENERATE(2, 0)));
  Heap& heap = machine.heap();
  std::mt19937_64 random(5);
  std::vector<std::byte> model(2000);
  for (std::byte& each : model) each = static_cast<std::byte>(random());
  const HeapAddress bytes = payload_address(heap.allocate({Kind::bytevector, model.size()}));
  heap.write_bytes(bytes, model);
  std::vector<std::byte> actual(model.size());
  for (int round = 0; round < 30; ++round) {
    const std::uint64_t to = random() % 1000;
    const std::uint64_t from = random() % 1000;
    const std::uint64_t size = random() % 1000;
    std::memmove(&model[to], &model[from], size);
    heap.copy_bytes(bytes + to, bytes + from, size);
    heap.read_bytes(bytes, actual);
    REQUIRE(actual == model);
  }
}

}  // namespace
}  // namespace mtvm::vm

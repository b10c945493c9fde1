#include <catch2/catch.hpp>
#include <list>

#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"
#include "tests/support/node_process.h"
#include "tests/vm/gc/object_graph.h"
#include "tests/vm/gc/scattered_list.h"
#include "vm/spaces/heap/limit.h"

namespace mtvm::vm {
namespace {

using memory::Space;
using testing::GraphRun;
using testing::grow_list;
using testing::kibibyte;
using testing::run_random_graph;
using testing::tiny_machine;
using Extent = Collector::Extent;

class MarkingNodes {
 public:
  explicit MarkingNodes(int count, const std::string& delay = "0") {
    for (int index = 0; index < count; ++index) {
      const testing::NodeProcess& node =
          nodes_.emplace_back(std::vector<std::string>{"--delay", delay});
      addresses_ += (index == 0 ? "" : ",") + node.address();
    }
  }
  [[nodiscard]] const std::string& addresses() const { return addresses_; }

 private:
  std::list<testing::NodeProcess> nodes_;
  std::string addresses_;
};

TEST_CASE("A random graph changes while nodes mark it", "[nodes]") {
  const int node_count = GENERATE(1, 3);
  const bool roots_on_nodes = GENERATE(false, true);
  CAPTURE(node_count, roots_on_nodes);
  const MarkingNodes nodes(node_count, "0.00002");
  MachineOptions options = tiny_machine(3);
  const GraphRun local = run_random_graph(options, 4, 2500);

  options.memory[Space::heap].store = nodes.addresses();
  if (roots_on_nodes) {
    options.memory[Space::stack].store = options.memory[Space::symbol].store = nodes.addresses();
  }
  const GraphRun remote = run_random_graph(options, 4, 2500);
  CHECK(remote.statistics.major_on_nodes == remote.statistics.major);
  if (roots_on_nodes) CHECK(remote.statistics.pages_fetched == 0);
  CHECK(remote.heap.references == local.heap.references);
  CHECK(remote.heap.faults == local.heap.faults);
}

TEST_CASE("Nodes mark a list and a vector that cross their stripes", "[nodes]") {
  const MarkingNodes nodes(3);
  MachineOptions options = tiny_machine(64, 4096);
  options.collector = {.nursery_size = 128 * kibibyte};
  options.memory[Space::heap].store = nodes.addresses();
  Machine machine(options);
  Heap& heap = machine.heap();

  constexpr std::int64_t length = 1 << 20;
  const Cell list = machine.symbols().add_cell(Value::null());
  grow_list(machine, list, length);
  // The vector holds the only pointers to the pairs that it is given.
  const Header header{Kind::vector, 2 * length};
  const Cell vector =
      machine.symbols().add_cell(heap.make_filled(Kind::vector, header.length(), Value::null()));
  for (std::uint64_t index = 0; index < header.length(); index += 4096) {
    heap.set_field(machine.symbols().load(vector), index, heap.cons(Value::null(), Value::null()));
  }
  machine.collector().statistics() = {};
  machine.collector().collect(Extent::full);

  const CollectorStatistics& statistics = machine.collector().statistics();
  CHECK(statistics.major_on_nodes == 1);
  CHECK(statistics.pages_fetched == 0);
  CHECK(statistics.live_bytes ==
        (length + header.length() / 4096) * granule_size + header.size_in_bytes());
}

TEST_CASE("Nodes mark a scattered list at the cost of its pages", "[nodes]") {
  const MarkingNodes nodes(3);
  MachineOptions options = tiny_machine(64, 4096);
  options.collector = {.nursery_size = 128 * kibibyte};
  options.memory[Space::heap].store = nodes.addresses();
  Machine machine(options);
  constexpr std::uint64_t bytes = 4 * testing::mebibyte;
  const testing::ScatteredList list(machine, bytes);

  const CollectorStatistics statistics = testing::collect_once(machine);
  CHECK(statistics.major_on_nodes == 1);
  CHECK(statistics.live_bytes == bytes);
  CHECK(statistics.pages_fetched > 0);
  CHECK(statistics.pages_fetched < bytes / 4096);
  CHECK(list.is_intact());
}

// A node store that changes the first number of a list on its way out.
class NumberChangingStore final : public memory::Store {
 public:
  explicit NumberChangingStore(const memory::StoreOptions& options)
      : nodes_(memory::open_store(options)),
        page_(options.page_size),
        target_(HeapLimit{CollectorOptions{}.max_heap}.young_capacity() / options.page_size) {}

  memory::Ticket write(std::span<const memory::PageWrite> pages, memory::Epoch epoch) override {
    std::vector<memory::PageWrite> sent(pages.begin(), pages.end());
    for (memory::PageWrite& write : sent) {
      if (number(write.page) != target_) continue;
      std::copy_n(write.from, page_.size(), page_.begin());
      page_[1] ^= std::byte{1};
      write.from = page_.data();
    }
    return nodes_->write(sent, epoch);
  }
  memory::Ticket read(std::span<const memory::PageRead> pages) override {
    return nodes_->read(pages);
  }
  void drop(memory::PageRange pages, memory::Epoch epoch) override { nodes_->drop(pages, epoch); }
  void wait(memory::Ticket ticket) override { nodes_->wait(ticket); }
  bool is_done(memory::Ticket ticket) override { return nodes_->is_done(ticket); }
  memory::MarkingStore* marking() override { return nodes_->marking(); }

 private:
  std::unique_ptr<memory::Store> nodes_;
  std::vector<std::byte> page_;
  std::uint64_t target_;
};

TEST_CASE("Marks that come from a damaged page are refused", "[nodes]") {
  const MarkingNodes nodes(1);
  MachineOptions options = tiny_machine(4);
  options.collector = {};
  options.memory[Space::heap].store = nodes.addresses();
  options.memory[Space::heap].custom_store = [](const memory::StoreOptions& store) {
    return std::make_unique<NumberChangingStore>(store);
  };
  Machine machine(options);
  grow_list(machine, machine.symbols().add_cell(Value::null()), 1000);
  CHECK_THROWS_WITH(machine.collector().collect(Extent::full),
                    Catch::Contains("a collection read pages that are not as they were written"));
}

TEST_CASE("The far-memory programs print the same with their data on nodes", "[nodes]") {
  const std::string name = GENERATE("pipeline", "merge-sort", "tree", "word-count", "alignment",
                                    "matrix", "graph-search", "hash-table");
  CAPTURE(name);
  const std::string program = testing::source_path("benchmarks/far/" + name + ".scm");
  const MarkingNodes nodes(2);
  const testing::Outcome local = testing::run_mtvm({"run", "--gc", "off", program, "4"});
  const testing::Outcome far = testing::run_mtvm(
      {"run", "--memory", "1M", "--nursery", "64K", "--store", nodes.addresses(), program, "4"});
  CHECK(local.status == 0);
  CHECK(far.errors.empty());
  CHECK(far.output == local.output);
}

}  // namespace
}  // namespace mtvm::vm

#include "vm/gc/collector.h"

#include <catch2/catch.hpp>
#include <list>
#include <random>

#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"
#include "tests/support/process.h"
#include "tests/vm/gc/object_graph.h"
#include "vm/gc/marking_rules.h"
#include "vm/machine_options.h"

namespace mtvm::vm {
namespace {

using memory::Space;
using Extent = Collector::Extent;

constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t mebibyte = 1024 * kibibyte;

MachineOptions tiny_machine(std::uint64_t frames, std::size_t page_size = 256) {
  MachineOptions options;
  options.collector.nursery_size = 4 * kibibyte;
  options.collector.max_heap = 64 * mebibyte;
  for (memory::SpaceOptions& space : options.memory.spaces) {
    space = {.frames = frames, .page_size = page_size, .store = "memory"};
  }
  return options;
}

class MarkingNodes {
 public:
  explicit MarkingNodes(int count, const std::string& delay = "0") {
    for (int index = 0; index < count; ++index) {
      testing::Process& node = processes_.emplace_back(std::vector<std::string>{
          testing::mtvm_program(), "serve", "--listen", "tcp://127.0.0.1:0", "--delay", delay});
      const std::string line = node.read_line();
      addresses_ += (index == 0 ? "" : ",") + line.substr(line.rfind(' ') + 1);
    }
  }
  [[nodiscard]] const std::string& addresses() const { return addresses_; }

 private:
  std::list<testing::Process> processes_;
  std::string addresses_;
};

void safe_point(Machine& machine) {
  if (machine.attention().take(Attention::collection)) machine.collector().collect(Extent::due);
}

struct GraphRun {
  CollectorStatistics statistics;
  memory::Counters heap;
};

GraphRun run_random_graph(MachineOptions options, std::uint64_t seed, int steps) {
  options.memory.observed = true;
  Machine machine(options);
  testing::ObjectGraph graph(machine, seed);
  for (int step = 1; step <= steps; ++step) {
    graph.mutate();
    if (step % 500 == 0) graph.check();
  }
  const GraphRun run{machine.collector().statistics(), machine.heap().pager().counters()};
  machine.collector().collect(Extent::full);
  graph.check();
  CHECK(machine.collector().statistics().live_bytes == graph.reachable_bytes());
  CHECK(run.statistics.major >= 3);
  return run;
}

// Conses `count` numbers onto the list in `cell`, with a safe point after each.
void grow_list(Machine& machine, Cell cell, std::int64_t count) {
  for (std::int64_t number = 0; number < count; ++number) {
    machine.symbols().store(
        cell, machine.heap().cons(Value::fixnum(number), machine.symbols().load(cell)));
    safe_point(machine);
  }
}

bool is_heap_limit(const Error& error) {
  return error.kind() == ErrorKind::limit &&
         std::string(error.what()).find("--max-heap") != std::string::npos;
}
const auto names_heap_limit = Catch::Predicate<Error>(is_heap_limit);

TEST_CASE("A random graph keeps what is live and loses what is not") {
  const std::uint64_t seed = GENERATE(1, 2);
  const std::size_t page_size = GENERATE(256, 4096);
  MachineOptions options = tiny_machine(2, page_size);
  options.collector.stress = GENERATE(false, true);
  CAPTURE(seed, page_size, options.collector.stress);
  CHECK(run_random_graph(options, seed, 5000).statistics.pages_fetched > 0);
}

TEST_CASE("Many random graphs keep what is live and lose what is not", "[.full]") {
  const std::uint64_t seed = GENERATE(range(10, 40));
  MachineOptions options = tiny_machine(2 + seed % 5 * 10, 256 << seed % 4);
  options.collector.stress = seed % 3 == 0;
  options.collector.nursery_size = kibibyte << seed % 5;
  CAPTURE(seed);
  run_random_graph(options, seed, 40'000);
}

TEST_CASE("The collector's references depend on no frames, policy or budget") {
  const GraphRun scarce = run_random_graph(tiny_machine(2), 3, 5000);
  MachineOptions options = tiny_machine(0);
  options.memory[Space::heap].policy = "dll-lru";
  const GraphRun ample = run_random_graph(options, 3, 5000);
  CHECK(ample.statistics.pages_fetched == 0);
  CHECK(ample.heap.references == scarce.heap.references);
  CHECK(ample.heap.accesses == scarce.heap.accesses);
}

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

// A node store that changes the first number of a list on its way out.
class NumberChangingStore final : public memory::Store {
 public:
  explicit NumberChangingStore(const memory::StoreOptions& options)
      : nodes_(memory::open_store(options)),
        page_(options.page_size),
        target_(young_capacity({}) / options.page_size) {}

  memory::Ticket write(std::span<const memory::PageWrite> pages, memory::Epoch epoch) override {
    std::vector<memory::PageWrite> sent(pages.begin(), pages.end());
    for (memory::PageWrite& write : sent) {
      if (memory::number_of(write.page) != target_) continue;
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
  bool done(memory::Ticket ticket) override { return nodes_->done(ticket); }
  void wait(memory::Ticket ticket) override { nodes_->wait(ticket); }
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

// Two pages of old generation, as a node might be sent them.
class TwoPages final : public memory::SnapshotPages {
 public:
  static constexpr std::uint64_t begin = 1024;
  static constexpr std::uint64_t end = begin + 512;

  [[nodiscard]] unsigned page_shift() const override { return 8; }
  [[nodiscard]] bool owns(std::uint64_t /*page*/) const override { return true; }
  const std::uint64_t* read(std::uint64_t page) override {
    return page == begin / 256 ? cells.data() : nullptr;  // The second page is missing.
  }
  std::uint64_t mark(memory::MarkTask task) {
    std::array<std::uint64_t, 1> bitmap{};
    std::vector<memory::MarkTask> elsewhere;
    const auto marker = marking_rules().make_marker(*this, std::array{begin, end}, bitmap);
    marker->add({&task, 1});
    marker->run(1000, elsewhere);
    return bitmap[0];
  }

  std::array<std::uint64_t, 32> cells{};
};

TEST_CASE("The marker refuses addresses and lengths that make no sense") {
  TwoPages pages;
  const auto at = [](std::uint64_t offset, Tag tag) {
    return Value::pointer(HeapAddress{TwoPages::begin + offset}, tag).bits();
  };
  pages.cells[0] = Header{Kind::vector, 2}.cell().bits();
  pages.cells[2] = at(64, Tag::pair);
  CHECK(pages.mark({at(0, Tag::object), 0}) == 0b10011);

  CHECK_THROWS(pages.mark({TwoPages::end + 1, 0}));
  CHECK_THROWS(pages.mark({TwoPages::begin - 15, 0}));
  CHECK_THROWS(pages.mark({at(8, Tag::pair), 0}));
  CHECK_THROWS(pages.mark({at(256, Tag::pair), 0}));
  CHECK_THROWS(pages.mark({at(0, Tag::pair), 0}));
  CHECK_THROWS(pages.mark({at(64, Tag::object), 0}));
  CHECK_THROWS(pages.mark({TwoPages::begin, ~std::uint64_t{0}}));
  pages.cells[0] = GENERATE(Header{Kind::bytevector, 505}.cell().bits(), ~std::uint64_t{0},
                            Header{Kind::vector, 0}.cell().bits() | ~std::uint64_t{0xff});
  CHECK_THROWS(pages.mark({at(0, Tag::object), 0}));
  CHECK_THROWS(marking_rules().make_marker(pages, std::array{TwoPages::begin, mebibyte}, {}));
}

}  // namespace
}  // namespace mtvm::vm

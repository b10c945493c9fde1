#include "tests/vm/gc/object_graph.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include "vm/spaces/stack.h"

namespace mtvm::testing {
namespace {

using vm::Value;

constexpr std::size_t graph_globals = 100;
constexpr std::size_t graph_registers = 20;

void insist(bool condition, const char* failure) {
  if (!condition) throw std::logic_error(failure);
}

// Odd, so that a collector which took these bytes for values would follow them.
std::vector<std::byte> raw_contents(int object, std::uint64_t size) {
  return std::vector<std::byte>(size, static_cast<std::byte>(2 * object + 1));
}

}  // namespace

ObjectGraph::ObjectGraph(vm::Machine& machine, std::uint64_t seed)
    : machine_(machine),
      heap_(machine.heap()),
      random_(seed),
      roots_(graph_globals + graph_registers, no_object) {
  while (globals_.size() < graph_globals)
    globals_.push_back(machine.symbols().add_cell(Value::null()));
  Value* registers = machine.stack().resume();
  std::fill_n(registers, graph_registers, Value::null());
  machine.stack().suspend(registers, graph_registers);
}

vm::HeapAddress ObjectGraph::address_of_field(Reference holder, std::size_t index) {
  return objects_[holder.object].is_pair ? holder.value.address() + index * vm::cell_size
                                         : vm::field_address(holder.value, index);
}

ObjectGraph::Reference ObjectGraph::root(std::size_t index) {
  return {roots_[index], index < graph_globals ? machine_.symbols().load(globals_[index])
                                               : machine_.stack().resume()[index - graph_globals]};
}

void ObjectGraph::set_root(std::size_t index, Reference target) {
  roots_[index] = target.object;
  if (index < graph_globals) {
    machine_.symbols().store(globals_[index], target.value);
  } else {
    machine_.stack().resume()[index - graph_globals] = target.value;
  }
}

// The end of a short random walk from a root.
ObjectGraph::Reference ObjectGraph::pick() {
  Reference here = root(below(roots_.size()));
  while (here.object != no_object && !objects_[here.object].fields.empty() && below(4) != 0) {
    const std::vector<int>& fields = objects_[here.object].fields;
    const std::size_t index = below(fields.size());
    if (fields[index] == no_object) break;
    here = {fields[index], heap_.load(address_of_field(here, index))};
  }
  return here;
}

ObjectGraph::Reference ObjectGraph::make_object() {
  const auto id = static_cast<int>(objects_.size());
  // Mostly small; some span pages, and some are too large for the nursery.
  const std::uint64_t size = below(below(30) == 0 ? 400 : 12);
  const Reference first = pick();
  const Reference second = below(2) == 0 ? pick() : Reference{no_object, Value::null()};
  Object object;
  Value value;
  switch (below(6)) {
    case 0:
      object.raw_bytes = 1 + size * vm::cell_size + below(vm::cell_size);
      value = heap_.allocate({vm::Kind::bytevector, object.raw_bytes});
      heap_.write_bytes(vm::payload_address(value), raw_contents(id, object.raw_bytes));
      break;
    case 1:
      object.fields.assign(size, second.object);
      value = heap_.make_filled(vm::Kind::vector, size, second.value);
      break;
    case 2:
      heap_.allocate({vm::Kind::vector, size});  // Abandoned, as by a primitive that throws.
      value = heap_.allocate({vm::Kind::vector, size});
      for (std::size_t index = 0; index < size; ++index) {
        const Reference field = index % 7 == 0 ? first : second;
        object.fields.push_back(field.object);
        heap_.initialize(vm::field_address(value, index), field.value);
      }
      break;
    default:
      object = {.is_pair = true, .fields = {first.object, second.object}};
      value = heap_.cons(first.value, second.value);
  }
  object.watched = below(4) == 0;
  if (object.watched)
    machine_.collector().watch(value, [this, id] { objects_[id].released = true; });
  objects_.push_back(std::move(object));
  return {id, value};
}

void ObjectGraph::mutate() {
  const std::uint64_t choice = below(10);
  const Reference target = choice == 0  ? Reference{no_object, Value::null()}
                           : choice < 4 ? pick()
                                        : make_object();
  const Reference holder = pick();
  if (holder.object == no_object || objects_[holder.object].fields.empty() || below(8) == 0) {
    set_root(below(roots_.size()), target);
  } else {
    std::vector<int>& fields = objects_[holder.object].fields;
    const std::size_t index = below(fields.size());
    fields[index] = target.object;
    heap_.store(address_of_field(holder, index), target.value);
  }
  safe_point(machine_);
}

void ObjectGraph::check_contents(Reference reference, std::vector<Reference>& pending) {
  const Object& object = objects_[reference.object];
  insist(!object.released, "a reachable object was released");
  if (object.is_pair) {
    insist(reference.value.is_pair(), "a pair is no longer one");
    reachable_bytes_ += vm::granule_size;
  } else {
    const vm::Header header = object.raw_bytes != 0
                                  ? vm::Header{vm::Kind::bytevector, object.raw_bytes}
                                  : vm::Header{vm::Kind::vector, object.fields.size()};
    insist(reference.value.is_object() && heap_.header(reference.value).cell() == header.cell(),
           "a header has changed");
    reachable_bytes_ += header.size_in_bytes();
    std::vector<std::byte> bytes(object.raw_bytes);
    heap_.read_bytes(vm::payload_address(reference.value), bytes);
    insist(bytes == raw_contents(reference.object, object.raw_bytes), "a bytevector has changed");
  }
  for (std::size_t index = 0; index < object.fields.size(); ++index) {
    pending.push_back({object.fields[index], heap_.load(address_of_field(reference, index))});
  }
}

void ObjectGraph::check() {
  std::unordered_map<int, Value> reached{{no_object, Value::null()}};
  std::vector<Reference> pending;
  for (std::size_t index = 0; index < roots_.size(); ++index) pending.push_back(root(index));
  reachable_bytes_ = 0;
  while (!pending.empty()) {
    const Reference reference = pending.back();
    pending.pop_back();
    const auto [known, is_new] = reached.emplace(reference.object, reference.value);
    insist(known->second == reference.value, "one object has two addresses");
    if (is_new) check_contents(reference, pending);
  }

  const std::uint64_t majors = machine_.collector().statistics().major;
  for (std::size_t id = 0; id < objects_.size(); ++id) {
    Object& object = objects_[id];
    if (!object.watched || object.released || reached.contains(static_cast<int>(id))) continue;
    if (!object.dead) object.majors_at_death = majors;
    object.dead = true;
    insist(majors < object.majors_at_death + 2, "garbage has outlived two major collections");
  }
}

GraphRun run_random_graph(vm::MachineOptions options, std::uint64_t seed, int steps) {
  options.memory.observed = true;
  vm::Machine machine(options);
  ObjectGraph graph(machine, seed);
  for (int step = 1; step <= steps; ++step) {
    graph.mutate();
    if (step % 500 == 0) graph.check();
  }
  const GraphRun run{machine.collector().statistics(), machine.heap().pager().counters()};
  machine.collector().collect(vm::Collector::Extent::full);
  graph.check();
  insist(machine.collector().statistics().live_bytes == graph.reachable_bytes(),
         "a full collection kept more or less than what is reachable");
  insist(run.statistics.major >= 3, "there were too few major collections");
  return run;
}

}  // namespace mtvm::testing

#pragma once

// A random graph of objects, kept twice: in a machine's heap, and in plain C++ as a model.

#include <cstdint>
#include <random>
#include <vector>

#include "tests/support/tiny_machine.h"

namespace mtvm::testing {

// Its checks throw std::logic_error.
class ObjectGraph {
 public:
  ObjectGraph(vm::Machine& machine, std::uint64_t seed);

  // Makes one random change, then collects if the machine asks for it.
  void mutate();
  // Compares everything reachable with the model. Also checks that the collector has released
  // nothing reachable, and everything that has been unreachable for two major collections.
  void check();
  // As of the last check.
  [[nodiscard]] std::uint64_t reachable_bytes() const { return reachable_bytes_; }

 private:
  static constexpr int no_object = -1;

  struct Object {
    bool is_pair = false;
    std::vector<int> fields{};    // Indexes of objects.
    std::uint64_t raw_bytes = 0;  // Not zero for a bytevector.
    bool watched = false;
    bool released = false;
    bool dead = false;
    std::uint64_t majors_at_death = 0;
  };
  struct Reference {
    int object;
    vm::Value value;
  };

  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  vm::HeapAddress address_of_field(Reference holder, std::size_t index);
  Reference root(std::size_t index);
  void set_root(std::size_t index, Reference target);
  Reference pick();
  Reference make_object();
  void check_contents(Reference reference, std::vector<Reference>& pending);

  vm::Machine& machine_;
  vm::Heap& heap_;
  std::mt19937_64 random_;
  std::vector<Object> objects_;
  std::vector<vm::Cell> globals_;
  std::vector<int> roots_;  // The globals, then registers on the stack.
  std::uint64_t reachable_bytes_ = 0;
};

struct GraphRun {
  vm::CollectorStatistics statistics;
  memory::Counters heap;
};

// Mutates and checks a graph on a new, observed machine, through at least three major collections.
GraphRun run_random_graph(vm::MachineOptions options, std::uint64_t seed, int steps);

}  // namespace mtvm::testing

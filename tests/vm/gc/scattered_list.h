#pragma once

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "tests/support/tiny_machine.h"

namespace mtvm::testing {

// A list in the old generation whose pairs are linked in a random order.
class ScatteredList {
 public:
  ScatteredList(vm::Machine& machine, std::uint64_t bytes)
      : machine_(machine), root_(machine.symbols().add_cell(vm::Value::null())) {
    vm::Heap& heap = machine.heap();
    grow_list(machine, root_, static_cast<std::int64_t>(bytes / vm::granule_size));
    machine.collector().collect(vm::Collector::Extent::full);
    for (vm::Value pair = machine.symbols().load(root_); pair.is_pair(); pair = heap.cdr(pair)) {
      pairs_.push_back(pair);
    }
    std::vector<std::size_t> order(pairs_.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937_64(1));
    cdrs_.assign(pairs_.size(), vm::Value::null());
    for (std::size_t step = 1; step < order.size(); ++step) {
      cdrs_[order[step - 1]] = pairs_[order[step]];
    }
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
      heap.set_cdr(pairs_[index], cdrs_[index]);
    }
    machine.symbols().store(root_, pairs_[order[0]]);
  }

  [[nodiscard]] bool is_intact() const {
    return std::ranges::equal(pairs_, cdrs_, [this](vm::Value pair, vm::Value cdr) {
      return machine_.heap().cdr(pair).bits() == cdr.bits();
    });
  }

 private:
  vm::Machine& machine_;
  vm::Cell root_;
  std::vector<vm::Value> pairs_;  // In the order in which they lie.
  std::vector<vm::Value> cdrs_;
};

// The figures of one whole collection.
inline vm::CollectorStatistics collect_once(vm::Machine& machine) {
  machine.collector().statistics() = {};
  machine.collector().collect(vm::Collector::Extent::full);
  return machine.collector().statistics();
}

}  // namespace mtvm::testing

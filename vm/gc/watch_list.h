#pragma once

#include <functional>
#include <vector>

#include "vm/value.h"

namespace mtvm::vm {

class Heap;

// Objects that own something outside the machine, which is released when they die.
class WatchList {
 public:
  explicit WatchList(Heap& heap) : heap_(heap) {}

  void add(Value object, std::function<void()> release);
  [[nodiscard]] std::size_t young_count() const { return young_.size(); }
  // Between promoting the survivors and emptying the nursery. Returns how many became old.
  std::size_t release_dead_young();
  // Between adopting a mark and sweeping.
  void release_dead_old();

 private:
  struct Entry {
    Value object;
    std::function<void()> release;
  };

  Heap& heap_;
  std::vector<Entry> young_;
  std::vector<Entry> old_;
};

}  // namespace mtvm::vm

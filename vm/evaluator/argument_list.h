#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "vm/primitives/primitive.h"
#include "vm/spaces/heap.h"

namespace mtvm::vm {

// The arguments of a call, laid out as a primitive takes them.
class ArgumentList {
 public:
  // Makes room for `count` arguments, which `add` must then supply before the next safe point.
  void start(Heap& heap, std::size_t count) {
    count_ = 0;
    is_long_ = count > max_register_arguments;
    if (is_long_) cells_.back() = heap.allocate(Header{Kind::vector, count});
  }
  void add(Heap& heap, Value argument) {
    if (count_ < max_register_arguments) cells_[count_] = argument;
    if (is_long_) heap.initialize(field_address(cells_.back(), count_), argument);
    ++count_;
  }
  void assign(Heap& heap, std::span<const Value> arguments) {
    start(heap, arguments.size());
    for (const Value argument : arguments) add(heap, argument);
  }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::span<const Value> cells() const {
    return {cells_.data(), is_long_ ? cells_.size() : count_};
  }

 private:
  std::array<Value, max_register_arguments + 1> cells_{};
  std::size_t count_ = 0;
  bool is_long_ = false;
};

}  // namespace mtvm::vm

#pragma once

// Work lists for primitives that walk data of any size. Beyond a fixed buffer they live in heap
// pages, as garbage that the next collection takes; so none may outlive its primitive.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "vm/spaces/heap.h"

namespace mtvm::vm {

// A bytevector with room for `wanted` bytes and the first `used` of `bytes`, which may be #f.
// Growth doubles. Returns `bytes` itself when that is large enough.
Value reserve_bytes(Heap& heap, Value bytes, std::uint64_t used, std::uint64_t wanted);

template <class Item>
class ScratchStack {
  static_assert(std::is_trivial_v<Item>);

 public:
  explicit ScratchStack(Heap& heap) : heap_(heap) {}

  [[nodiscard]] bool empty() const { return size_ == 0 && spilled_ == 0; }
  void push(Item item) {
    if (size_ == items_.size()) [[unlikely]] {
      spill();
    }
    items_[size_++] = item;
  }
  Item pop() {
    if (size_ == 0) [[unlikely]] {
      reload();
    }
    return items_[--size_];
  }

 private:
  static constexpr std::size_t half = 128;
  static constexpr std::size_t half_bytes = half * sizeof(Item);

  [[gnu::noinline]] void spill() {
    overflow_ = reserve_bytes(heap_, overflow_, spilled_, spilled_ + half_bytes);
    heap_.write_bytes(payload_address(overflow_) + spilled_,
                      std::as_bytes(std::span{items_}.first(half)));
    std::copy(items_.begin() + half, items_.end(), items_.begin());
    spilled_ += half_bytes;
    size_ = half;
  }
  [[gnu::noinline]] void reload() {
    spilled_ -= half_bytes;
    heap_.read_bytes(payload_address(overflow_) + spilled_,
                     std::as_writable_bytes(std::span{items_}.first(half)));
    size_ = half;
  }

  Heap& heap_;
  std::size_t size_ = 0;
  std::uint64_t spilled_ = 0;
  Value overflow_ = Value::boolean(false);
  std::array<Item, 2 * half> items_;
};

// From heap objects, by address, to values. An object that was never `set` maps to #f.
class ScratchMap {
 public:
  explicit ScratchMap(Heap& heap) : heap_(heap) {}

  [[nodiscard]] bool empty() const { return count_ == 0; }
  Value get(Value key);
  void set(Value key, Value value);

 private:
  // The address of the key's slot, or of the free one where it belongs.
  HeapAddress find(Value key);
  void grow();

  Heap& heap_;
  HeapAddress slots_{};
  std::uint64_t capacity_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace mtvm::vm

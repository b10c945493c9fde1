#include "vm/data/work_lists.h"

#include <bit>
#include <utility>

#include "vm/spaces/spans.h"

namespace mtvm::vm {
namespace {

constexpr Value free_scratch_slot = Value::fixnum(0);
constexpr std::uint64_t scratch_slot_size = 2 * cell_size;

}  // namespace

Value reserve_bytes(Heap& heap, Value bytes, std::uint64_t used, std::uint64_t wanted) {
  const std::uint64_t capacity = bytes.is_false() ? 0 : heap.header(bytes).length();
  if (bytes.is_true() && wanted <= capacity) return bytes;
  const Value larger = heap.allocate(Header{Kind::bytevector, std::max(wanted, 2 * capacity)});
  copy_elements<std::byte>(heap, payload_address(larger), payload_address(bytes), used);
  return larger;
}

HeapAddress ScratchMap::find(Value key) {
  // Objects in the same 1 KiB get neighbouring slots, so a walk along a list touches few pages.
  const std::uint64_t granule = key.bits() / granule_size;
  const std::uint64_t scattered = (granule / 64) * 0x9E3779B97F4A7C15;
  std::uint64_t index = (scattered >> (64 - std::countr_zero(capacity_))) + granule % 64;
  // The step is odd, so it reaches every slot, and long, so it leaves a crowded run at once.
  for (;; index += (scattered >> 16) | 1) {
    const HeapAddress slot = slots_ + (index & (capacity_ - 1)) * scratch_slot_size;
    const Value found = heap_.load(slot);
    if (found == key || found == free_scratch_slot) return slot;
  }
}

Value ScratchMap::get(Value key) {
  if (empty()) return Value::boolean(false);
  const HeapAddress slot = find(key);
  return heap_.load(slot) == key ? heap_.load(slot + cell_size) : Value::boolean(false);
}

void ScratchMap::set(Value key, Value value) {
  if (2 * count_ >= capacity_) grow();
  const HeapAddress slot = find(key);
  if (heap_.load(slot) != key) {
    heap_.initialize(slot, key);
    ++count_;
  }
  heap_.initialize(slot + cell_size, value);
}

void ScratchMap::grow() {
  const std::uint64_t capacity = std::max<std::uint64_t>(2 * capacity_, 32);
  const Value bytes = heap_.allocate(Header{Kind::bytevector, capacity * scratch_slot_size});
  const HeapAddress old_slots = std::exchange(slots_, payload_address(bytes));
  const std::uint64_t old_capacity = std::exchange(capacity_, capacity);
  for (std::uint64_t index = 0; index < capacity; ++index) {
    heap_.initialize(slots_ + index * scratch_slot_size, free_scratch_slot);
  }
  count_ = 0;
  for (std::uint64_t index = 0; index < old_capacity; ++index) {
    const HeapAddress slot = old_slots + index * scratch_slot_size;
    const Value key = heap_.load(slot);
    if (key != free_scratch_slot) set(key, heap_.load(slot + cell_size));
  }
}

}  // namespace mtvm::vm

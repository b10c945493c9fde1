#pragma once

// The young generation: one run of addresses, from `begin` to `top`, that grows by bumping `top`.
//
// Allocation compares `top` with a single address, the checkpoint, and leaves all other questions
// until it passes that. The checkpoint is never later than the place where the nursery becomes full
// or the limit is reached. A full nursery goes on growing until the collector empties it.
//
// With --gc off it is never full and never emptied, and so it is the whole heap.

#include <cstdint>

#include "memory/check.h"
#include "memory/pager.h"
#include "vm/object.h"

namespace mtvm::vm {

struct CollectorOptions;

class Nursery {
 public:
  // With a collector, checkpoints are at most this far apart, so that it can do background work.
  static constexpr std::uint64_t checkpoint_spacing = std::uint64_t{64} << 10;
  // Under stress an emptied nursery starts again where it ended, until it has moved this far, so
  // that a stale pointer finds poison and not a new object.
  static constexpr std::uint64_t stress_span = std::uint64_t{64} << 10;

  Nursery(memory::Pager& pager, const CollectorOptions& options, std::uint64_t whole_size);

  [[nodiscard]] HeapAddress begin() const { return HeapAddress{begin_}; }
  [[nodiscard]] HeapAddress top() const { return HeapAddress{top_}; }
  [[nodiscard]] std::uint64_t used_bytes() const { return top_ - begin_; }
  [[nodiscard]] bool contains(HeapAddress address) const {
    return address >= begin() && address < top();
  }
  // The largest size that it is given.
  [[nodiscard]] std::uint64_t whole_size() const { return whole_size_; }
  // How many times it has been emptied.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  [[nodiscard]] bool has_room(std::uint64_t bytes) const { return top_ + bytes <= checkpoint_; }
  HeapAddress take(std::uint64_t bytes) {
    MTVM_CHECK(bytes % granule_size == 0, "objects are whole granules");
    const HeapAddress address{top_};
    top_ += bytes;
    return address;
  }
  // Undoes the `take` that returned `address`, and returns its size.
  std::uint64_t give_back(HeapAddress address);
  [[nodiscard]] bool is_past_checkpoint() const { return top_ > checkpoint_; }
  [[nodiscard]] bool is_overfull() const { return is_collected_ && top_ > full_at(); }
  // Sets the next checkpoint, given that the limit lets the nursery hold `allowance` bytes in all.
  void set_checkpoint(std::uint64_t allowance);

  // For native code, which bumps `top` itself, as far as the checkpoint.
  [[nodiscard]] const void* top_address() const { return &top_; }
  [[nodiscard]] HeapAddress checkpoint() const { return HeapAddress{checkpoint_}; }

  // For taking back all that the scout has allocated.
  struct Bookmark {
    std::uint64_t top;
    std::uint64_t checkpoint;
  };
  [[nodiscard]] Bookmark bookmark() const { return {top_, checkpoint_}; }
  void return_to(Bookmark place) {
    top_ = place.top;
    checkpoint_ = place.checkpoint;
  }

  // Sets how much it holds when full. Only an empty nursery may be resized.
  void resize(std::uint64_t bytes);
  // Declares its contents dead. Under stress this overwrites them, and so may fault.
  void empty();
  // Brings the pager's `allocations` up to date, which `take` does not, for speed.
  void count_allocations();

 private:
  // Under stress any allocation at all overfills it.
  [[nodiscard]] std::uint64_t full_at() const { return begin_ + (is_stressed_ ? 0 : size_); }

  std::uint64_t top_ = 0;
  std::uint64_t checkpoint_ = 0;
  std::uint64_t generation_ = 0;
  std::uint64_t begin_ = 0;        // Zero, except under stress.
  std::uint64_t counted_top_ = 0;  // `allocations` includes what lies below this.
  std::uint64_t size_;
  std::uint64_t whole_size_;
  memory::Pager& pager_;
  bool is_collected_;
  bool is_stressed_;
};

}  // namespace mtvm::vm

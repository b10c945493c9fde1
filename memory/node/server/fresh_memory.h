#pragma once

// Memory that a node has never used, for a pool of pages that grows.
//
// The first touch of such memory is slow, and the node serves nobody meanwhile. On a virtual
// machine one huge page took 4 ms, and now and then 15, which is what made the longest pauses of
// benchmarks/far/cold.scm. So another thread touches a spare chunk of huge pages ahead of need.
// Whenever that is not ready, ordinary pages are used, whose cost comes in small, even parts.

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "memory/system/mapping.h"

namespace mtvm::memory::node {

class FreshMemory {
 public:
  // `bytes` is a page size, and the same in every call. The memory lasts as long as this object.
  // Never waits for the other thread. Throws OutOfMemory.
  std::byte* take(std::size_t bytes);

 private:
  // It is shared with the thread, so that the pool can end without waiting for that.
  struct Spare {
    explicit Spare(std::size_t bytes) : memory(bytes) {}

    Mapping memory;
    std::atomic<bool> is_touched = false;
  };

  std::span<std::byte> add_chunk(Mapping chunk);
  void prepare_spare();

  std::vector<Mapping> chunks_;
  // What is left of the last chunk of each kind.
  std::span<std::byte> touched_;
  std::span<std::byte> untouched_;
  std::shared_ptr<Spare> spare_;
  std::size_t taken_ = 0;
};

}  // namespace mtvm::memory::node

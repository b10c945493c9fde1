#pragma once

#include "vm/spaces/heap.h"

namespace mtvm::vm {

// While this exists, allocation may pass --max-heap by some megabytes; the next one after it then
// fails. It is for work that allocates little, and cannot be left half done.
class HeapLimitWaiver {
 public:
  // Throws the heap's Error if earlier waivers have used up that room.
  explicit HeapLimitWaiver(Heap& heap);
  HeapLimitWaiver(const HeapLimitWaiver&) = delete;
  HeapLimitWaiver& operator=(const HeapLimitWaiver&) = delete;
  ~HeapLimitWaiver();

 private:
  Heap::State& state_;
};

}  // namespace mtvm::vm

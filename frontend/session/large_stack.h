#pragma once

#include <functional>

#include "memory/system/mapping.h"

namespace mtvm::frontend {

// The expander and the compiler recurse over source, to a depth that `max_nesting` and the size of
// a body bound. This gives them room whatever thread they are on; it costs only what they touch.
class LargeStack {
 public:
  LargeStack();
  // Passes on what `work` throws. Calls may nest.
  void run(const std::function<void()>& work);

 private:
  memory::LazyArray<std::byte> memory_;
  bool is_in_use_ = false;
};

}  // namespace mtvm::frontend

#pragma once

#include <array>
#include <vector>

#include "memory/listener.h"
#include "memory/space/budget.h"

namespace mtvm::memory {

class PagedSpace;

// What the four spaces of a PagedMemory have in common.
struct SharedState {
  explicit SharedState(const MemoryOptions& options) : budget(options) {}

  Budget budget;
  std::array<PagedSpace*, space_count> spaces{};
  std::vector<PageListener*> listeners;
  Actor actor = Actor::program;
};

}  // namespace mtvm::memory

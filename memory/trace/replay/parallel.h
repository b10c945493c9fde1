#pragma once

#include <cstddef>
#include <functional>

namespace mtvm::memory::trace {

// Calls `task` with each index below `count`. Rethrows the first exception, once all have stopped.
void run_in_parallel(std::size_t count, unsigned threads,
                     const std::function<void(std::size_t)>& task);

}  // namespace mtvm::memory::trace

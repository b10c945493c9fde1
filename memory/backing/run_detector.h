#pragma once

#include <array>
#include <cstdint>

#include "memory/page_id.h"

namespace mtvm::memory {

// Watches the pages that a space fetches, and says which to read ahead. It follows several runs at
// once, each ascending or descending, page by page or with a constant stride.
class RunDetector {
 public:
  // The pages first, first + step, ... Some may lie outside the space.
  struct Forecast {
    std::int64_t first = 0;
    std::int64_t step = 0;
    std::int64_t count = 0;
  };

  // All runs together stay fewer than `room` pages ahead.
  explicit RunDetector(std::uint64_t room) : room_(static_cast<std::int64_t>(room)) {}

  // `was_staged` is false if the page had to be read on demand.
  Forecast observe(PageId fetched, bool was_staged);

 private:
  struct Run {
    std::int64_t last = 0;    // The farthest page that was fetched.
    std::int64_t step = 0;    // Zero while the run is a single page.
    std::int64_t ahead = 0;   // Steps beyond `last` that have been forecast.
    std::int64_t window = 0;  // What `ahead` is topped up to.
    std::int64_t used_at = 0;
  };

  Forecast start(Run& run, std::int64_t page, std::int64_t step);
  Forecast top_up(Run& run);

  std::array<Run, 32> runs_{};
  std::int64_t room_;
  std::int64_t clock_ = 0;
  // Of the fetches that belonged to no run.
  std::int64_t last_stray_ = 0;
  std::int64_t last_stride_ = 0;
};

}  // namespace mtvm::memory

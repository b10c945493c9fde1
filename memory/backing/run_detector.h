#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "memory/page_id.h"

namespace mtvm::memory {

// Watches the pages that a space fetches, and says which to read ahead. It follows many runs at
// once, each ascending or descending, page by page or with a constant stride. Its clock is the
// number of fetches.
class RunDetector {
 public:
  // The pages first, first + step, ... Some may lie outside the space.
  struct Forecast {
    std::int64_t first = 0;
    std::int64_t step = 0;
    std::int64_t count = 0;
    // Its run is one of many, so the request can wait to share a message with the others'.
    bool can_wait = false;
  };

  // All runs together stay about half of `room` pages ahead, and one forecast is never more.
  explicit RunDetector(std::uint64_t room);

  // `was_staged` is false if the page had to be read on demand.
  Forecast observe(PageId fetched, bool was_staged);

 private:
  struct Run {
    std::int64_t last = 0;  // The farthest page that was fetched.
    std::int64_t step = 0;
    std::int64_t ahead = 0;   // Steps beyond `last` that have been forecast.
    std::int64_t window = 0;  // What `ahead` is topped up to.
    std::int64_t length = 0;  // How many of its pages were fetched.
    std::int64_t used_at = 0;
    // Its length and the time at the last top-up, which give its share of the fetches since.
    std::int64_t topped_up_length = 0;
    std::int64_t topped_up_at = 0;

    [[nodiscard]] bool leads_to(std::int64_t page) const;
  };
  // A fetch that belonged to no run.
  struct Stray {
    std::int64_t page = 0;
    std::int64_t fetched_at = 0;  // Zero for none.
    std::int64_t step = 0;        // 1 or -1, if it lay next to an earlier stray.
  };
  using Place = std::vector<Run>::iterator;

  Forecast advance(Place run, std::int64_t page, bool was_staged);
  std::optional<std::int64_t> step_of_new_run(std::int64_t page);
  Stray& stray_at(std::int64_t page);
  Forecast start(std::int64_t page, std::int64_t step);
  Forecast top_up(Run& run);

  std::int64_t room_;
  std::int64_t clock_ = 0;
  std::vector<Run> runs_;      // In order of `last`.
  Run latest_;                 // A copy of the one that advanced last.
  std::vector<Stray> strays_;  // By the low bits of the page.
  // Below zero while most new runs come to nothing. Then each must first prove itself.
  std::int64_t trust_ = 8;
  std::int64_t last_stray_ = 0;
  std::int64_t last_stride_ = 0;
};

}  // namespace mtvm::memory

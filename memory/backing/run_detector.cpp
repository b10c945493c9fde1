#include "memory/backing/run_detector.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace mtvm::memory {

RunDetector::Forecast RunDetector::observe(PageId fetched, bool was_staged) {
  // Resident pages leave gaps in a run, and a walk over a tree steps back a little now and then.
  constexpr std::int64_t gap = 3;

  const auto page = static_cast<std::int64_t>(number(fetched));
  ++clock_;
  Run* oldest = runs_.data();
  Run* neighbour = nullptr;
  for (Run& run : runs_) {
    const std::int64_t distance = page - run.last;
    const std::int64_t forward = run.step < 0 ? -distance : distance;
    const std::int64_t stride = std::abs(run.step);
    if (forward > 0 && forward <= (run.ahead + gap) * stride && forward % stride == 0) {
      run.last = page;
      run.ahead = std::max<std::int64_t>(run.ahead - forward / stride, 0);
      run.used_at = clock_;
      // The forecast is out of date: its pages were resident then, or have been crowded out.
      if (!was_staged && run.ahead > 0) {
        run.ahead = 0;
        run.window = std::max<std::int64_t>(run.window / 4, 2);
      }
      return top_up(run);
    }
    if (run.used_at != 0 && std::abs(distance) <= gap) neighbour = &run;
    if (run.used_at < oldest->used_at) oldest = &run;
  }

  if (neighbour != nullptr && neighbour->last == page) return {};
  if (neighbour != nullptr && neighbour->step == 0) {
    return start(*neighbour, page, page > neighbour->last ? 1 : -1);
  }
  const std::int64_t stride = page - std::exchange(last_stray_, page);
  if (std::exchange(last_stride_, stride) == stride && stride != 0) {
    return start(*oldest, page, stride);
  }
  *oldest = {.last = page, .used_at = clock_};
  return {};
}

RunDetector::Forecast RunDetector::start(Run& run, std::int64_t page, std::int64_t step) {
  run = {.last = page, .step = step, .window = 2, .used_at = clock_};
  return top_up(run);
}

// Asks for half a window or more at a time, so that requests are large and overlap the walk.
RunDetector::Forecast RunDetector::top_up(Run& run) {
  if (run.ahead > run.window / 2) return {};
  const std::int64_t active = std::ranges::count_if(
      runs_, [&](const Run& other) { return other.window > 4 && clock_ - other.used_at < room_; });
  run.window = std::min(2 * run.window, room_ / (std::max<std::int64_t>(active, 1) + 1));
  run.window = std::max<std::int64_t>(run.window, room_ > 1 ? 1 : 0);
  const Forecast forecast{run.last + (run.ahead + 1) * run.step, run.step,
                          std::max<std::int64_t>(run.window - run.ahead, 0)};
  run.ahead += forecast.count;
  return forecast;
}

}  // namespace mtvm::memory

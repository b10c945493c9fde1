#include "memory/backing/run_detector.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

namespace mtvm::memory {
namespace {

// Resident pages leave gaps in a run, and a walk over a tree steps back a little now and then.
constexpr std::int64_t gap = 3;
// Two fetches this close in time are seldom of neighbouring pages by chance.
constexpr std::int64_t moment = 32;
constexpr std::int64_t least_runs = 32;
// A look-up in a tree often fetches two or three neighbouring pages, and no more. A run has proved
// itself once it is this long.
constexpr std::int64_t proven_length = 3;
constexpr std::int64_t most_trust = 32;

}  // namespace

bool RunDetector::Run::leads_to(std::int64_t page) const {
  const std::int64_t forward = step < 0 ? last - page : page - last;
  const std::int64_t stride = std::abs(step);
  return forward > 0 && forward <= (ahead + gap) * stride && forward % stride == 0;
}

RunDetector::RunDetector(std::uint64_t room)
    : room_(static_cast<std::int64_t>(room)),
      strays_(std::bit_ceil(std::max<std::uint64_t>(room, 2 * least_runs))) {}

RunDetector::Forecast RunDetector::observe(PageId fetched, bool was_staged) {
  const auto page = static_cast<std::int64_t>(number(fetched));
  ++clock_;
  // The run that leads here is nearly always the nearest below or above, unless it has a stride.
  constexpr std::ptrdiff_t nearest = 4;
  const std::ptrdiff_t above =
      std::ranges::lower_bound(runs_, page, {}, &Run::last) - runs_.begin();
  const auto end = runs_.begin() + std::min(above + nearest, std::ssize(runs_));
  auto found = end;
  for (auto run = runs_.begin() + std::max(above - nearest, {}); run != end; ++run) {
    if (run->leads_to(page) && (found == end || run->used_at > found->used_at)) found = run;
  }
  if (found != end) return advance(found, page, was_staged);
  const std::optional<std::int64_t> step = step_of_new_run(page);
  return step ? start(page, *step) : Forecast{};
}

RunDetector::Forecast RunDetector::advance(Place run, std::int64_t page, bool was_staged) {
  run->ahead = std::max<std::int64_t>(run->ahead - (page - run->last) / run->step, 0);
  run->last = page;
  run->used_at = clock_;
  if (++run->length == proven_length) trust_ = std::min(trust_ + 2, most_trust);
  // The forecast is out of date: its pages were resident then, or have been crowded out.
  if (!was_staged && run->ahead > 0) {
    run->ahead = 0;
    run->window = std::max<std::int64_t>(run->window / 4, 2);
  }
  const Forecast forecast = top_up(*run);
  latest_ = *run;
  for (; run + 1 != runs_.end() && run[1].last < page; ++run) std::swap(run[0], run[1]);
  for (; run != runs_.begin() && run[-1].last > page; --run) std::swap(run[0], run[-1]);
  return forecast;
}

RunDetector::Stray& RunDetector::stray_at(std::int64_t page) {
  return strays_[static_cast<std::uint64_t>(page) & (strays_.size() - 1)];
}

// Two neighbouring pages in quick succession start a run. When hundreds of runs take turns, each
// one's fetches are far apart in time, and it takes three in a row to tell that from chance.
std::optional<std::int64_t> RunDetector::step_of_new_run(std::int64_t page) {
  Stray stray{.page = page, .fetched_at = clock_};
  for (std::int64_t distance = 1; distance <= gap; ++distance) {
    for (const std::int64_t step : {1, -1}) {
      Stray& earlier = stray_at(page - distance * step);
      if (earlier.fetched_at == 0 || earlier.page != page - distance * step) continue;
      if (clock_ - earlier.fetched_at <= moment || (distance == 1 && earlier.step == step)) {
        earlier = {};
        return step;
      }
      if (distance == 1) stray.step = step;
    }
  }
  const std::int64_t stride = page - std::exchange(last_stray_, page);
  if (std::exchange(last_stride_, stride) == stride && stride != 0) return stride;
  stray_at(page) = stray;
  return std::nullopt;
}

RunDetector::Forecast RunDetector::start(std::int64_t page, std::int64_t step) {
  if (std::ssize(runs_) >= std::max(room_ / 2, least_runs)) {
    std::vector<std::int64_t> times(runs_.size());
    std::ranges::transform(runs_, times.begin(), &Run::used_at);
    const auto quartile = times.begin() + std::ssize(times) / 4;
    std::ranges::nth_element(times, quartile);
    std::erase_if(runs_, [&](const Run& run) { return run.used_at <= *quartile; });
  }
  Run run{.last = page, .step = step, .window = 2, .used_at = clock_, .topped_up_at = clock_};
  // A long list goes on wherever the collector found room for it. So a run that starts just as
  // another stops is taken for the same walk, and need not earn its window again.
  if (clock_ - latest_.used_at <= gap) {
    run.window = std::max(run.window, std::min(latest_.window, latest_.length) / 2);
  }
  trust_ = std::max(trust_ - 1, -most_trust);
  const Forecast forecast = top_up(run);
  runs_.insert(std::ranges::lower_bound(runs_, page, {}, &Run::last), run);
  return forecast;
}

// Asks for half a window or more at a time, so that requests are large and overlap the walk. The
// window doubles, up to the run's share of the room, which is its share of the recent fetches.
RunDetector::Forecast RunDetector::top_up(Run& run) {
  if (run.ahead > run.window / 2 || (run.length < proven_length && trust_ < 0)) return {};
  const std::int64_t fetches = clock_ - std::exchange(run.topped_up_at, clock_);
  const std::int64_t own = run.length - std::exchange(run.topped_up_length, run.length);
  const std::int64_t share = fetches == 0 ? room_ / 2 : room_ / 2 * own / fetches;
  run.window = std::max<std::int64_t>(std::min(2 * run.window, share), room_ > 1 ? 1 : 0);
  const Forecast forecast{.first = run.last + (run.ahead + 1) * run.step,
                          .step = run.step,
                          .count = std::max<std::int64_t>(run.window - run.ahead, 0),
                          .can_wait = fetches > moment * own};
  run.ahead += forecast.count;
  return forecast;
}

}  // namespace mtvm::memory

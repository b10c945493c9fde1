#include "frontend/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <map>

#include "frontend/diagnostics/current_line.h"
#include "frontend/lab/presentation/table.h"
#include "memory/system/file_descriptor.h"
#include "memory/system/thread.h"

namespace mtvm::frontend {
namespace {

using namespace std::chrono_literals;
using ProgressClock = Progress::Clock;

constexpr int progress_signal = SIGUSR1;
constexpr ProgressClock::time_point never = ProgressClock::time_point::max();
// Longer than a program that waits for input takes between its checks for Ctrl-C.
constexpr ProgressClock::duration longest_wait_for_look = 400ms;
// A run is mostly stalled if it was so for more than half of the last four seconds.
constexpr ProgressClock::duration sample_period = 500ms;
constexpr std::size_t samples_judged = 8;
constexpr double mostly = 0.5;

sigset_t progress_signal_set() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, progress_signal);
  return set;
}

// Returns false if the signal has not come by the deadline, or the wait is broken off.
bool await_progress_signal(ProgressClock::time_point deadline) {
  const sigset_t set = progress_signal_set();
  const std::chrono::nanoseconds left = std::max(deadline - ProgressClock::now(), 0ns);
  const timespec timeout{.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
  return sigtimedwait(&set, nullptr, &timeout) == progress_signal;
}

double seconds_in(ProgressClock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// A count that has fallen was reset in between, as by `reset-paging-stats!`.
double growth(std::uint64_t before, std::uint64_t after) {
  return static_cast<double>(after >= before ? after - before : after);
}

double stalled_share(const auto& before, const auto& after) {
  const double stalled = seconds_in(after.totals.stalled - before.totals.stalled);
  return std::clamp(stalled / seconds_in(after.time - before.time), 0.0, 1.0);
}

// A line is dropped if nobody is reading, or the run could not end.
void say(const std::string& text) {
  memory::write_within(1s, STDERR_FILENO, fmt::format("mtvm: {}\n", text));
}

}  // namespace

void block_progress_signal() {
  const sigset_t set = progress_signal_set();
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

Progress::Progress(Session& session, std::optional<Clock::duration> interval)
    : session_(session), interval_(interval) {
  try {
    thread_ = memory::start_thread_without_signals([this] { watch(); });
  } catch (const memory::OutOfMemory&) {
    // A limit on threads must not stop a run that has not asked to be watched.
    if (interval_) throw;
  }
  session_.machine().memory().add_listener(*this);
  session_.machine().attention().set_onlooker(this);
}

Progress::~Progress() {
  session_.machine().attention().set_onlooker(nullptr);
  session_.machine().memory().remove_listener(*this);
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_one();
  pthread_kill(thread_.native_handle(), progress_signal);
  thread_.join();
}

void Progress::look() {
  std::optional<std::string> line = current_line(session_);
  const std::lock_guard lock(mutex_);
  if (line) place_ = {std::move(line), true};
  has_looked_ = true;
  changed_.notify_one();
}

// A request that came during a stall is answered here, and so names the line that stalled. The
// other two spaces also fault while code is being linked, when its tables cannot be read.
void Progress::faulted(memory::Space space, memory::PageId /*page*/, memory::Actor /*actor*/) {
  if (space == memory::Space::heap || space == memory::Space::stack) {
    session_.machine().attention().allow_look();
  }
}

void Progress::watch() {
  Clock::time_point next_line = interval_ ? start_ + *interval_ : never;
  Clock::time_point next_sample = isatty(STDERR_FILENO) != 0 ? start_ + sample_period : never;
  for (;;) {
    const bool was_asked = await_progress_signal(std::min(next_line, next_sample));
    if (const std::lock_guard lock(mutex_); is_ending_) return;
    const Clock::time_point now = Clock::now();
    const bool line_is_due = now >= next_line;
    // Lines that were missed, as while the process was stopped, are not made up for.
    if (line_is_due) next_line += ((now - next_line) / *interval_ + 1) * *interval_;
    try {
      if (was_asked || line_is_due) print_line();
      if (now >= next_sample) {
        next_sample = now + sample_period;
        if (warn_if_stalled()) next_sample = never;
      }
    } catch (const std::bad_alloc&) {
      // Only this line is lost. The program meets the shortage itself, and may recover from it.
    }
  }
}

Progress::Reading Progress::read() const {
  return {Clock::now(), session_.machine().memory().totals()};
}

Progress::Place Progress::find_place() {
  const Clock::time_point deadline =
      Clock::now() + std::min(longest_wait_for_look, interval_.value_or(1h) / 2);
  std::unique_lock lock(mutex_);
  has_looked_ = false;
  place_.is_current = false;
  // One request from this thread may go unnoticed; see Attention::request.
  do {
    session_.machine().attention().request(vm::Attention::look);
  } while (!changed_.wait_until(lock, std::min(deadline, Clock::now() + 20ms), [&] {
    return has_looked_ || is_ending_;
  }) && Clock::now() < deadline);
  return place_;
}

void Progress::print_line() {
  const Place place = find_place();
  const Reading now = read();
  const Reading before = std::exchange(last_printed_, now);
  const auto rate = [&](std::uint64_t memory::PagingTotals::*count) {
    return growth(before.totals.*count, now.totals.*count) / seconds_in(now.time - before.time);
  };
  constexpr double mebibyte = 1 << 20;
  say(fmt::format(
      "{:.1f} s: {} faults/s, {:.0f}% stalled, {:.1f} MiB/s read, {:.1f} MiB/s written, {}{}",
      seconds_in(now.time - start_),
      lab::grouped(std::llround(rate(&memory::PagingTotals::faults))),
      100 * stalled_share(before, now), rate(&memory::PagingTotals::bytes_read) / mebibyte,
      rate(&memory::PagingTotals::bytes_written) / mebibyte,
      now.totals.is_collecting ? "collecting, " : "",
      !place.line ? "line unknown" : (place.is_current ? "at " : "last seen at ") + *place.line));
}

bool Progress::warn_if_stalled() {
  const Reading now = read();
  const Reading before = std::exchange(last_sampled_, now);
  const double latest_share = stalled_share(before, now);
  samples_.push_back({latest_share, latest_share > mostly ? find_place().line : std::nullopt});
  if (samples_.size() > samples_judged) samples_.pop_front();

  double share = 0;
  std::map<std::string, int> sightings;
  for (const Sample& sample : samples_) {
    share += sample.stalled_share / samples_judged;
    if (sample.line) ++sightings[*sample.line];
  }
  if (samples_.size() < samples_judged || share <= mostly) return false;

  const auto commonest =
      std::ranges::max_element(sightings, {}, [](const auto& entry) { return entry.second; });
  const bool is_stuck = now.totals.faults == before.totals.faults &&
                        now.totals.bytes_read == before.totals.bytes_read &&
                        now.totals.bytes_written == before.totals.bytes_written;
  say(fmt::format(
      "this run is {:.0f}% stalled, waiting for pages{}. {}", 100 * share,
      commonest == sightings.end() ? "" : ", mostly at " + commonest->first,
      is_stuck ? "Its store is not answering; 'mtvm status' shows how nodes are."
               : "Give it more --memory or frames, or use data in the order in which it was made. "
                 "--profile lists the faults by line, and --stats-every shows progress."));
  return true;
}

}  // namespace mtvm::frontend

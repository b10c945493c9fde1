#pragma once

// Waiting for sockets: briefly by polling, then asleep, and never without end.

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <span>

#include "memory/system/file_descriptor.h"

namespace mtvm::memory::net {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}
inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// Lets one thread end another's waits, present and future.
class Cancellation {
 public:
  Cancellation();
  void cancel();
  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  FileDescriptor event_;
};

class Cancelled : public std::exception {};

struct Deadline {
  Clock::time_point time;
  const Cancellation* cancellation = nullptr;

  static Deadline after(Duration wait, const Cancellation* cancellation = nullptr) {
    return {Clock::now() + wait, cancellation};
  }
  [[nodiscard]] bool passed() const { return Clock::now() >= time; }
  [[nodiscard]] Deadline at_most(Duration wait) const {
    return {std::min(time, Clock::now() + wait), cancellation};
  }
};

// Sleeps until one of the sockets is ready (true) or the deadline passes. Throws Cancelled.
bool await(std::span<const pollfd> sockets, const Deadline& deadline);

// Decides how long to poll before sleeping. Waking up costs several times a loopback exchange, but
// polling only burns time while the peer is far away or waits for this very core. So it stops after
// failures, and is tried again ever more rarely.
class Poller {
 public:
  // Calls `attempt` until it returns true, or polling is no longer worth it (false).
  template <class Attempt>
  bool poll(Attempt attempt) {
    if (waits_to_skip_ > 0) {
      --waits_to_skip_;
      return false;
    }
    const Clock::time_point end = Clock::now() + window;
    do {
      if (attempt()) {
        failures_ /= 2;
        return true;
      }
    } while (Clock::now() < end);
    failures_ = std::min(failures_ + 1, max_failures);
    waits_to_skip_ = (1U << failures_) / 4;
    return false;
  }

 private:
  static constexpr std::chrono::microseconds window{200};
  static constexpr unsigned max_failures = 9;

  unsigned failures_ = 0;
  unsigned waits_to_skip_ = 0;
};

}  // namespace mtvm::memory::net

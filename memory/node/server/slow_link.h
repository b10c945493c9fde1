#pragma once

// Shows on one machine what a slower network would do. The node serves each request at once, but
// holds the reply back until the request and the reply would both have crossed that network.

#include <cstddef>
#include <deque>
#include <optional>

#include "memory/net/byte_queue.h"
#include "memory/net/deadline.h"

namespace mtvm::memory::node {

// One direction of a node's link. It carries one message at a time.
class Channel {
 public:
  // Zero stands for no limit.
  explicit Channel(double bytes_per_second) : bytes_per_second_(bytes_per_second) {}

  [[nodiscard]] bool is_limited() const { return bytes_per_second_ > 0; }
  // Gives the next turn to a message that is ready at `ready`, and returns when it will have
  // passed.
  net::Clock::time_point book(net::Clock::time_point ready, std::size_t bytes);

 private:
  double bytes_per_second_;
  net::Clock::time_point free_from_{};
};

// The link that all of a node's connections share. It is full duplex.
struct SlowLink {
  SlowLink(net::Duration round_trip, double bytes_per_second)
      : delay(round_trip), inward(bytes_per_second), outward(bytes_per_second) {}

  [[nodiscard]] bool holds_back() const {
    return delay > net::Duration::zero() || inward.is_limited();
  }

  net::Duration delay;
  Channel inward;
  Channel outward;
};

// One connection's replies, on their way over the link. It books a channel for only one message at
// a time, so connections take turns. Each time is worked out from the one before, and not read from
// the clock, so a timer that fires late costs no bandwidth.
class DelayLine {
 public:
  explicit DelayLine(SlowLink& link) : link_(link) {}

  // The queue to add a reply to, before calling `admit`.
  net::ByteQueue& entrance() { return held_; }
  // Starts the journey of a request of this size, and of what has been added to `entrance` since
  // the last call. Either may be empty.
  void admit(std::size_t request_size, net::Clock::time_point now);
  // Moves the replies that have arrived to `exit`.
  void advance(net::ByteQueue& exit, net::Clock::time_point now);

  [[nodiscard]] bool is_full() const { return held_.size() >= 16 << 20; }
  // When to call `advance` again, if there is any need.
  [[nodiscard]] std::optional<net::Clock::time_point> next_wake() const;

 private:
  struct Exchange {
    std::size_t request_size;
    std::size_t reply_size;
    // When it reached its present stage or, once it is booked, when it will leave that.
    net::Clock::time_point time;
    bool is_booked = false;
  };
  using Stage = std::deque<Exchange>;

  SlowLink& link_;
  net::ByteQueue held_;
  std::size_t admitted_bytes_ = 0;  // Of `held_`.
  Stage coming_in_;
  Stage going_out_;
  Stage delayed_;
};

}  // namespace mtvm::memory::node

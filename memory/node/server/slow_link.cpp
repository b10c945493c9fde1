#include "memory/node/server/slow_link.h"

#include <algorithm>
#include <utility>

namespace mtvm::memory::node {

net::Clock::time_point Channel::book(net::Clock::time_point ready, std::size_t bytes) {
  if (!is_limited()) return ready;
  return free_from_ = std::max(free_from_, ready) +
                      net::from_seconds(static_cast<double>(bytes) / bytes_per_second_);
}

void DelayLine::admit(std::size_t request_size, net::Clock::time_point now) {
  if (request_size == 0 && held_.size() == admitted_bytes_) return;
  coming_in_.push_back({request_size, held_.size() - admitted_bytes_, now});
  admitted_bytes_ = held_.size();
  // A queue with little spare room would move all that it holds to its front for each new reply.
  if (held_.capacity() < 2 * held_.size()) held_.reserve(3 * held_.size());
}

void DelayLine::advance(net::ByteQueue& exit, net::Clock::time_point now) {
  const auto cross = [now](Stage& from, Channel& channel, std::size_t Exchange::*size, Stage& to) {
    for (; !from.empty(); from.pop_front()) {
      Exchange& first = from.front();
      if (!std::exchange(first.is_booked, true)) first.time = channel.book(first.time, first.*size);
      if (first.time > now) break;
      to.push_back({first.request_size, first.reply_size, first.time});
    }
  };
  cross(coming_in_, link_.inward, &Exchange::request_size, going_out_);
  cross(going_out_, link_.outward, &Exchange::reply_size, delayed_);
  for (; !delayed_.empty() && delayed_.front().time + link_.delay <= now; delayed_.pop_front()) {
    const std::size_t size = delayed_.front().reply_size;
    exit.append(held_.bytes().first(size));
    held_.consume(size);
    admitted_bytes_ -= size;
  }
}

std::optional<net::Clock::time_point> DelayLine::next_wake() const {
  const std::size_t on_channels = coming_in_.size() + going_out_.size();
  if (on_channels + delayed_.size() == 0) return std::nullopt;
  net::Clock::time_point due = net::Clock::time_point::max();
  if (!coming_in_.empty()) due = coming_in_.front().time;
  if (!going_out_.empty()) due = std::min(due, going_out_.front().time);
  if (!delayed_.empty()) due = std::min(due, delayed_.front().time + link_.delay);
  // A timer may fire late, so it is set early, and the last moments are spent polling. That is not
  // worth a core while messages queue for the link, since lateness does not add up then.
  return on_channels > 1 ? due : due - std::chrono::microseconds(150);
}

}  // namespace mtvm::memory::node

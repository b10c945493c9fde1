#include "memory/node/server/connection.h"

#include <algorithm>

namespace mtvm::memory::node {

Connection::Connection(net::EventLoop& loop, net::Arrival arrival, MemoryNode& node,
                       net::Duration handshake_time, SlowLink& link,
                       const std::function<void(Connection&)>& wants_turn)
    : stream_(std::move(arrival.stream)),
      alarm_(loop, [this, wants_turn] { wants_turn(*this); }),
      handshake_time_(handshake_time),
      conversation_(node, std::move(arrival.peer)) {
  stream_.when_ready([this, wants_turn] { wants_turn(*this); });
  if (link.holds_back()) delay_line_.emplace(link);
}

void Connection::take_turn() {
  const bool has_more = serve();
  limit_stay();
  if (has_more) {
    alarm_.set(net::Clock::time_point::min());
  } else {
    await_more();
  }
}

// A client that does not take its replies is not read from, so its buffers stay small.
bool Connection::serve() {
  constexpr int steps_in_turn = 16;
  for (int steps = 0; steps < steps_in_turn; ++steps) {
    if (has_room() && step()) {
      if (conversation_.is_marking()) break;
      continue;
    }
    const bool was_full = !has_room();
    send();
    if (stream_.is_sending() || !has_room()) return false;
    if (!was_full && !stream_.receive(bytes_to_receive(stream_.input()))) return false;
  }
  send();
  return true;
}

bool Connection::step() {
  net::ByteQueue& input = stream_.input();
  if (!delay_line_) return conversation_.step(input, stream_.output());
  const std::size_t input_before = input.size();
  if (!conversation_.step(input, delay_line_->entrance())) return false;
  delay_line_->admit(input_before - input.size(), net::Clock::now());
  return true;
}

bool Connection::has_room() {
  return stream_.output().size() < batch_bytes && !(delay_line_ && delay_line_->is_full());
}

void Connection::send() {
  if (delay_line_) delay_line_->advance(stream_.output(), net::Clock::now());
  stream_.send();
}

// A client that has not completed its handshake, or has been refused, may stay connected only for
// the handshake time.
void Connection::limit_stay() {
  if (is_welcome()) {
    end_of_stay_.reset();
  } else if (!end_of_stay_) {
    end_of_stay_ = net::Deadline::after(handshake_time_);
  } else if (end_of_stay_->passed()) {
    throw net::NetworkError("no handshake in time");
  }
}

void Connection::await_more() {
  constexpr net::Clock::time_point never = net::Clock::time_point::max();
  const bool is_sending = stream_.is_sending();
  net::Clock::time_point wake = end_of_stay_ ? end_of_stay_->time : never;
  if (const auto due = delay_line_ && !is_sending ? delay_line_->next_wake() : std::nullopt) {
    wake = std::min(wake, *due);
  }
  if (wake != never) alarm_.set(wake);
  if (!is_sending && has_room()) {
    stream_.watch();
  } else {
    stream_.watch_output();
  }
}

}  // namespace mtvm::memory::node

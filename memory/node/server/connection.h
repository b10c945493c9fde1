#pragma once

#include <functional>
#include <optional>

#include "memory/net/event_loop.h"
#include "memory/net/listener.h"
#include "memory/node/server/conversation.h"
#include "memory/node/server/slow_link.h"

namespace mtvm::memory::node {

// Carries one client's conversation over its stream, in short turns between those of the others.
class Connection {
 public:
  // The loop calls `wants_turn` when there may be something to do. That may destroy the connection.
  Connection(net::EventLoop& loop, net::Arrival arrival, MemoryNode& node,
             net::Duration handshake_time, SlowLink& link,
             const std::function<void(Connection&)>& wants_turn);

  [[nodiscard]] bool is_welcome() const { return conversation_.is_welcome(); }
  [[nodiscard]] const std::string& peer() const { return conversation_.peer(); }

  // Throws if the connection should be closed.
  void take_turn();

 private:
  // Serves a few requests, and returns whether more could be served without waiting.
  bool serve();
  bool step();
  [[nodiscard]] bool has_room();
  void send();
  void limit_stay();
  void await_more();

  net::SocketStream stream_;
  net::Alarm alarm_;
  net::Duration handshake_time_;
  // When the connection will be closed. It is set only while `is_welcome` is false.
  std::optional<net::Deadline> end_of_stay_;
  std::optional<DelayLine> delay_line_;
  Conversation conversation_;
};

}  // namespace mtvm::memory::node

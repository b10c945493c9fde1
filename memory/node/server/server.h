#pragma once

#include <chrono>
#include <list>
#include <string>
#include <string_view>

#include "memory/net/event_loop.h"
#include "memory/net/listener.h"
#include "memory/node/server/connection.h"
#include "memory/node/server/node.h"

namespace mtvm::memory::node {

struct ServerOptions {
  net::Endpoint listen;
  NodeSettings node;
  std::string secret_file{};
  std::size_t max_connections = 1024;
  net::Duration handshake_time = std::chrono::seconds(5);
  net::Duration delay{};  // Added to every round trip.
  double bandwidth = 0;   // Bytes a second each way, for all clients together. Zero for no limit.
};

// A node on a socket. One thread serves every client, and marks between their requests.
class Server {
 public:
  // Starts to listen. Throws OptionError, and NetworkError if the address cannot be had.
  Server(const ServerOptions& options, const MarkingRules& rules);

  // The address that it listens on. If port 0 was asked for, this has the port that was picked.
  [[nodiscard]] const net::Endpoint& endpoint() const { return listener_.endpoint(); }
  void run();
  // Ends `run`. Any thread may call it.
  void stop() { loop_.stop(); }
  // Makes SIGTERM, SIGINT and, unless it is ignored, SIGHUP end `run`.
  void stop_on_signals() { loop_.stop_on_signals(); }

 private:
  net::ListenerOptions listener_options();
  void admit(net::Arrival arrival);
  void give_turn(Connection& connection);
  void close(const Connection& connection, std::string_view reason);
  void plan_sweep();
  void sweep();

  ServerOptions options_;
  MemoryNode node_;
  SlowLink link_;
  net::EventLoop loop_;
  net::Listener listener_;
  net::Alarm sweep_alarm_;
  std::list<Connection> connections_;  // The oldest first.
};

}  // namespace mtvm::memory::node

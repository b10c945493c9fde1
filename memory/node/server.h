#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

#include "memory/net/endpoint.h"
#include "memory/node/node.h"

namespace mtvm::memory::node {

struct ServerOptions {
  net::Endpoint listen;
  NodeSettings node;
  std::string secret_file{};
  std::size_t max_connections = 1024;
  net::Duration handshake_time = std::chrono::seconds(5);
  net::Duration delay{};  // Added to every round trip.
};

// A node on a socket. One thread serves every client, and marks between their requests.
class Server {
 public:
  // Starts to listen. Throws OptionError, and NetworkError if the address cannot be had.
  Server(const ServerOptions& options, const MarkingRules& rules);
  ~Server();

  // With the port that was picked, if it was 0.
  [[nodiscard]] const net::Endpoint& endpoint() const;
  // Makes SIGTERM and SIGINT call `stop`.
  void stop_on_signals();
  void run();
  // From any thread.
  void stop();

 private:
  class Loop;
  class Connection;
  std::unique_ptr<Loop> loop_;
};

}  // namespace mtvm::memory::node

#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "memory/net/deadline.h"
#include "memory/net/endpoint.h"
#include "memory/node/server/node.h"

namespace mtvm::memory::node {

struct ServerOptions {
  net::Endpoint listen;
  NodeSettings node;
  std::string secret_file{};
  std::size_t max_connections = 1024;
  net::Duration handshake_time = std::chrono::seconds(5);
  net::Duration delay{};  // Added to every round trip.
};

}  // namespace mtvm::memory::node

#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "memory/net/endpoint.h"
#include "memory/net/tls.h"
#include "memory/net/waiting.h"
#include "memory/node/client.h"

namespace mtvm::memory::node {

// When a node last began a silence that outlasted the timeout. All spaces and marks share it, so
// that a frozen node costs a run one wait, and not one for each.
using LastSilence = std::atomic<net::Clock::time_point>;
std::shared_ptr<LastSilence> last_silence_of(std::uint64_t node_id);

// One space's session on one node, shared by the evaluator's thread and those in the background.
// Only the atomic members change once the session is open.
struct Site {
  net::Endpoint endpoint;
  std::shared_ptr<const net::TlsContext> tls;
  Hello hello{};
  // The run has given the node up for good: its pages are stale from then on.
  std::atomic<bool> lost = false;
  std::shared_ptr<LastSilence> last_silence = std::make_shared<LastSilence>();

  std::unique_ptr<Client> connect(Role role, const net::Deadline& deadline) const {
    Hello greeting = hello;
    greeting.role = role;
    return std::make_unique<Client>(endpoint, tls.get(), greeting, deadline);
  }
};

// For each lane, the sites that hold a snapshot of it.
using SnapshotSites = std::vector<std::vector<std::shared_ptr<Site>>>;

}  // namespace mtvm::memory::node

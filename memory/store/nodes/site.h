#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "memory/node/client/client.h"

namespace mtvm::memory::node {

// One space's session on one node, shared by the evaluator's thread and those in the background.
// Only the atomic members change once the session is open.
struct Site {
  Site(net::Endpoint node, std::shared_ptr<const net::TlsContext> node_tls, const Hello& opening);

  std::unique_ptr<Client> connect(net::EventLoop& loop, Role role, net::Deadline deadline) const;

  net::Endpoint endpoint;
  std::shared_ptr<const net::TlsContext> tls;
  Hello hello;
  // The run has given the node up for good: its pages are stale from then on.
  std::atomic<bool> lost = false;
  // When the node last began a silence that outlasted the timeout. All sites at one address share
  // it, so that a frozen node costs a run one wait, and not one for each space and mark.
  std::shared_ptr<std::atomic<net::Clock::time_point>> last_silence;
};

// For each lane, the sites that hold a snapshot of it.
using SnapshotSites = std::vector<std::vector<std::shared_ptr<Site>>>;

}  // namespace mtvm::memory::node

#pragma once

#include <optional>
#include <string>

#include "memory/net/deadline.h"
#include "memory/net/endpoint.h"
#include "memory/net/tls.h"
#include "memory/node/protocol.h"

namespace mtvm::memory::node {

struct StatusReport {
  std::optional<NodeStatus> status{};
  std::string version{};
  net::Duration round_trip{};  // The least of a few.
  std::string error{};         // Why there is no status.
};

// `tls` may be null.
StatusReport ask_status(const net::Endpoint& node, const net::TlsContext* tls,
                        net::Deadline deadline);

}  // namespace mtvm::memory::node

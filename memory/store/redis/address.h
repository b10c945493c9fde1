#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "memory/net/deadline.h"
#include "memory/net/endpoint.h"
#include "memory/net/tls.h"
#include "memory/store/store.h"

namespace mtvm::memory::redis {

// How to reach a server, or the cluster that it is part of.
struct Address {
  net::Endpoint server;
  std::shared_ptr<const net::TlsContext> tls{};
  std::string user{};
  std::string password{};
  std::string database{};
  net::Duration lease = std::chrono::minutes(10);  // How long keys outlive a crashed run.
};

// `redis[s]://[USER@]HOST[:PORT][/DATABASE][?lease=SECONDS&password-file=FILE]`. The password is
// otherwise the run's secret. Throws OptionError.
Address parse_address(const StoreOptions& options);

}  // namespace mtvm::memory::redis

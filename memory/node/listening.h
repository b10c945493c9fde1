#pragma once

#include <optional>
#include <string>

#include "memory/net/endpoint.h"
#include "memory/net/waiting.h"
#include "memory/system/file_descriptor.h"

namespace mtvm::memory::node {

struct Arrival {
  FileDescriptor socket;
  std::string peer;  // For the log.
  // Came through a Unix socket from a user other than this process's, or root.
  bool is_other_user;
};

// A node's listening socket. It never blocks, and removes its file when it ends.
class ListeningSocket {
 public:
  // Without a secret, only loopback and Unix sockets are allowed, and a socket's file is private.
  // Throws OptionError and NetworkError.
  ListeningSocket(net::Endpoint endpoint, bool has_secret);
  ~ListeningSocket();

  [[nodiscard]] const net::Endpoint& endpoint() const { return endpoint_; }
  [[nodiscard]] int descriptor() const { return socket_.get(); }
  // A TCP connection breaks once its peer's machine has been silent for `lease`.
  // Throws NetworkError, as when descriptors run out.
  std::optional<Arrival> accept(net::Duration lease);

 private:
  [[nodiscard]] bool has_file() const {
    return endpoint_.is_unix() && !endpoint_.path.starts_with('@');
  }

  net::Endpoint endpoint_;
  FileDescriptor socket_;
};

}  // namespace mtvm::memory::node

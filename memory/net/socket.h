#pragma once

// Asio's sockets, for TCP and Unix addresses alike. Like reactor.h, it stays inside this folder.

#include <string>
#include <vector>

#include "memory/net/endpoint.h"
#include "memory/net/event_loop.h"
#include "memory/net/reactor.h"
// After reactor.h.
#include <boost/asio/generic/stream_protocol.hpp>

namespace mtvm::memory::net {

using Protocol = asio::generic::stream_protocol;
using SocketAddress = Protocol::endpoint;

// Its calls throw Asio's `system_error`.
class Socket : public asio::basic_stream_socket<Protocol, Executor> {
 public:
  using basic_stream_socket::basic_stream_socket;

  // Sets it up for small exchanges and large batches, none of which blocks.
  void tune(const SocketAddress& address);
};

// Asio opens descriptors that a child process would inherit.
void close_on_exec(int descriptor);

// Throws the NetworkError that says so.
[[noreturn]] void throw_network_error(const error_code& error);

// At least one address, however long the system's resolver takes. Throws NetworkError.
std::vector<SocketAddress> resolve(const Endpoint& endpoint);
// Whether other machines cannot reach it.
bool is_local(const SocketAddress& address);
// For a TCP address.
Endpoint endpoint_of(const SocketAddress& address);

// A tuned socket. Throws NetworkError and Stopped.
Socket connect_to(EventLoop& loop, const Endpoint& server, Deadline deadline);

}  // namespace mtvm::memory::net

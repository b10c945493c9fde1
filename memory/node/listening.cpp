#include "memory/node/listening.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "memory/net/socket.h"
#include "memory/options.h"

namespace mtvm::memory::node {
namespace {

void set_option(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

// A node that was killed leaves its socket's file behind.
void remove_if_abandoned(const net::Endpoint& endpoint) {
  struct stat file {};
  if (lstat(endpoint.path.c_str(), &file) != 0 || !S_ISSOCK(file.st_mode)) {
    return;
  }
  try {
    net::connect_to(endpoint, net::Deadline::after({}));
  } catch (const net::ConnectionRefused&) {
    unlink(endpoint.path.c_str());
  }
}

// The client's kernel answers these probes, so a client that is idle or suspended stays connected.
void break_when_silent(int socket, net::Duration silence) {
  const int seconds = std::clamp<std::int64_t>(silence / std::chrono::seconds(1), 4, 3600);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, seconds / 2);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, seconds / 4);
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, seconds * 1000);
}

}  // namespace

ListeningSocket::ListeningSocket(net::Endpoint endpoint, bool has_secret)
    : endpoint_(std::move(endpoint)) {
  net::SocketAddress address = net::resolve(endpoint_).front();
  if (!has_secret && !address.is_local()) {
    throw OptionError(fmt::format("other machines could reach {}, so it needs --secret-file",
                                  endpoint_.to_string()));
  }
  socket_ = FileDescriptor(
      net::checked(socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)));
  set_option(socket_.get(), SOL_SOCKET, SO_REUSEADDR, 1);
  if (has_file()) {
    remove_if_abandoned(endpoint_);
    if (!has_secret) {
      // On Linux the file takes the socket's mode, so it is never open to others for a moment.
      net::checked(fchmod(socket_.get(), S_IRUSR | S_IWUSR));
    }
  }
  net::checked(bind(socket_.get(), address.get(), address.size));
  net::checked(listen(socket_.get(), SOMAXCONN));
  if (!endpoint_.is_unix()) {
    net::checked(getsockname(socket_.get(), address.get(), &address.size));
    endpoint_.port = address.to_endpoint().port;
  }
}

ListeningSocket::~ListeningSocket() {
  if (has_file()) {
    unlink(endpoint_.path.c_str());
  }
}

std::optional<Arrival> ListeningSocket::accept(net::Duration lease) {
  net::SocketAddress address;
  const int accepted =
      accept4(socket_.get(), address.get(), &address.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (accepted < 0 && (errno == EAGAIN || errno == ECONNABORTED)) {
    return std::nullopt;
  }
  FileDescriptor socket(net::checked(accepted));
  net::tune_socket(accepted, address.family());
  if (!endpoint_.is_unix()) {
    break_when_silent(accepted, lease);
    return Arrival{std::move(socket), address.to_endpoint().host_and_port(), false};
  }
  ucred peer{};
  socklen_t size = sizeof peer;
  net::checked(getsockopt(accepted, SOL_SOCKET, SO_PEERCRED, &peer, &size));
  return Arrival{std::move(socket), fmt::format("process {} of user {}", peer.pid, peer.uid),
                 peer.uid != geteuid() && peer.uid != 0};
}

}  // namespace mtvm::memory::node

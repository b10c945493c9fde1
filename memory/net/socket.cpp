#include "memory/net/socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <future>
#include <memory>
#include <system_error>
#include <thread>

namespace mtvm::memory::net {
namespace {

SocketAddress unix_address(const std::string& path) {
  SocketAddress address;
  auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
  local.sun_family = AF_UNIX;
  const std::size_t length = path.copy(local.sun_path, sizeof local.sun_path - 1);
  if (path.starts_with('@')) {
    local.sun_path[0] = '\0';
  }
  address.size = offsetof(sockaddr_un, sun_path) + length;
  return address;
}

FileDescriptor connect_to_address(const SocketAddress& address, const Deadline& deadline) {
  FileDescriptor socket(
      checked(::socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)));
  int error = ::connect(socket.get(), address.get(), address.size) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    const pollfd writable{socket.get(), POLLOUT, 0};
    if (!await({&writable, 1}, deadline)) {
      throw Silence();
    }
    socklen_t size = sizeof error;
    checked(getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size));
  }
  if (error != 0) {
    throw_error_number(error);
  }
  tune_socket(socket.get(), address.family());
  return socket;
}

}  // namespace

void throw_error_number(int number) {
  std::string cause = std::generic_category().message(number);
  cause[0] = static_cast<char>(std::tolower(cause[0]));
  if (number == ECONNREFUSED || number == ENOENT) {
    throw ConnectionRefused(cause);
  }
  throw NetworkError(cause);
}

int checked(int result) {
  if (result < 0) {
    throw_error_number(errno);
  }
  return result;
}

bool SocketAddress::is_local() const {
  if (family() == AF_INET) {
    const auto& address = reinterpret_cast<const sockaddr_in&>(storage).sin_addr;
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return family() == AF_UNIX ||
         IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(storage).sin6_addr);
}

Endpoint SocketAddress::to_endpoint() const {
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(get(), size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  // Both families keep the port in the same place.
  return {.host = host.data(),
          .port = ntohs(reinterpret_cast<const sockaddr_in&>(storage).sin_port)};
}

std::vector<SocketAddress> resolve(const Endpoint& endpoint) {
  if (endpoint.is_unix()) {
    return {unix_address(endpoint.path)};
  }
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  const int error =
      getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first);
  if (error != 0) {
    throw NetworkError(fmt::format("cannot find host {}: {}", endpoint.host, gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  std::vector<SocketAddress> addresses;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    SocketAddress& address = addresses.emplace_back();
    address.size = found->ai_addrlen;
    std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
  }
  return addresses;
}

FileDescriptor connect_to(const Endpoint& endpoint, const Deadline& deadline) {
  if (endpoint.is_unix()) {
    return connect_to_address(unix_address(endpoint.path), deadline);
  }
  // getaddrinfo has no timeout and cannot be cancelled, so a slow one is left to finish alone.
  std::packaged_task look_up([endpoint] { return resolve(endpoint); });
  std::future<std::vector<SocketAddress>> found = look_up.get_future();
  std::thread(std::move(look_up)).detach();
  if (found.wait_until(deadline.time) != std::future_status::ready) {
    throw NetworkError(fmt::format("cannot find host {} within --timeout", endpoint.host));
  }
  const std::vector<SocketAddress> addresses = found.get();
  for (std::size_t index = 0; index + 1 < addresses.size(); ++index) {
    try {
      return connect_to_address(addresses[index],
                                deadline.at_most((deadline.time - Clock::now()) / 2));
    } catch (const NetworkError&) {
      // The last address's failure is the one to report.
    }
  }
  return connect_to_address(addresses.back(), deadline);
}

void tune_socket(int socket, int family) {
  if (family == AF_UNIX) {
    // Unlike TCP's, this buffer does not grow by itself, and starts smaller than a batch.
    const int size = 4 << 20;
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
  } else {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
}

}  // namespace mtvm::memory::net

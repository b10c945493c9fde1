#pragma once

#include <sys/socket.h>

#include <vector>

#include "memory/net/endpoint.h"
#include "memory/net/waiting.h"
#include "memory/system/file_descriptor.h"

namespace mtvm::memory::net {

[[noreturn]] void throw_error_number(int number);
// Returns a system call's result, or throws NetworkError if it is negative.
int checked(int result);

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  [[nodiscard]] int family() const { return storage.ss_family; }
  // Whether other machines cannot reach it.
  [[nodiscard]] bool is_local() const;
  // For TCP addresses.
  [[nodiscard]] Endpoint to_endpoint() const;
};

// At least one address. Throws NetworkError.
std::vector<SocketAddress> resolve(const Endpoint& endpoint);

// A connected, non-blocking socket. Throws NetworkError.
FileDescriptor connect_to(const Endpoint& endpoint, const Deadline& deadline);

// Sets a connected socket up for small exchanges and large batches.
void tune_socket(int socket, int family);

}  // namespace mtvm::memory::net

#pragma once

#include <poll.h>

#include <cstddef>
#include <span>

#include "memory/net/byte_queue.h"
#include "memory/net/endpoint.h"
#include "memory/net/tls.h"
#include "memory/net/waiting.h"
#include "memory/system/file_descriptor.h"

struct bio_method_st;

namespace mtvm::memory::net {

// A buffered connection, plain or under TLS, that never blocks. The TLS handshake happens as part
// of the first transfers. Transfers throw NetworkError, also at the end of the input.
class Stream {
 public:
  // `tls` may be null.
  Stream(FileDescriptor socket, TlsSession tls);
  Stream(const Endpoint& server, const TlsContext* tls, const Deadline& deadline);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  ByteQueue& input() { return input_; }
  ByteQueue& output() { return output_; }

  // Each says whether it moved any bytes. `receive` adds at most `limit` to the input.
  bool send();
  bool receive(std::size_t limit);

  // What to wait for, once `receive` has returned false: before that, TLS may hold unread bytes.
  [[nodiscard]] pollfd interest() const;
  // Sleeps until then. Throws Silence.
  void await(const Deadline& deadline) const;

 private:
  static const bio_method_st* socket_method();
  // Like the system calls, but zero means that the socket is not ready.
  std::ptrdiff_t send_raw(std::span<const std::byte> bytes);
  std::ptrdiff_t receive_raw(std::span<std::byte> bytes);
  [[nodiscard]] std::size_t raw_outcome(std::ptrdiff_t result) const;
  [[nodiscard]] std::size_t tls_outcome(int result) const;

  FileDescriptor socket_;
  TlsSession tls_;
  ByteQueue input_;
  ByteQueue output_;
  bool output_blocked_ = false;
  int error_number_ = 0;  // Of the last failure; zero for the end of the input.
};

// A peer's message, shortened and made safe for a terminal.
std::string printable(std::span<const std::byte> message);

}  // namespace mtvm::memory::net

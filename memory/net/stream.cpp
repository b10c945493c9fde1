#include "memory/net/stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cerrno>

#include "memory/net/socket.h"

namespace mtvm::memory::net {

Stream::Stream(FileDescriptor socket, TlsSession tls)
    : socket_(std::move(socket)), tls_(std::move(tls)) {
  if (tls_) {
    BIO* transport = BIO_new(socket_method());
    if (transport == nullptr) {
      throw_tls_failure(nullptr);
    }
    BIO_set_data(transport, this);
    SSL_set_bio(tls_.get(), transport, transport);
  }
}

Stream::Stream(const Endpoint& server, const TlsContext* tls, const Deadline& deadline)
    : Stream(connect_to(server, deadline),
             tls != nullptr ? tls->client_session(server.host) : nullptr) {}

// OpenSSL's own socket transport would raise SIGPIPE.
const bio_method_st* Stream::socket_method() {
  static const BIO_METHOD* const shared = [] {
    static constexpr auto report = [](BIO* transport, std::ptrdiff_t result, int direction) {
      BIO_clear_retry_flags(transport);
      if (result == 0) {
        BIO_set_flags(transport, BIO_FLAGS_SHOULD_RETRY | direction);
      }
      return result > 0 ? static_cast<int>(result) : -1;
    };
    BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "mtvm socket");
    BIO_meth_set_write(method, [](BIO* transport, const char* data, int size) {
      auto& stream = *static_cast<Stream*>(BIO_get_data(transport));
      return report(transport, stream.send_raw(std::as_bytes(std::span(data, size))),
                    BIO_FLAGS_WRITE);
    });
    BIO_meth_set_read(method, [](BIO* transport, char* data, int size) {
      auto& stream = *static_cast<Stream*>(BIO_get_data(transport));
      return report(transport, stream.receive_raw(std::as_writable_bytes(std::span(data, size))),
                    BIO_FLAGS_READ);
    });
    BIO_meth_set_ctrl(method, [](BIO*, int command, long, void*) -> long {
      return command == BIO_CTRL_FLUSH ? 1 : 0;
    });
    return method;
  }();
  return shared;
}

std::ptrdiff_t Stream::send_raw(std::span<const std::byte> bytes) {
  const ssize_t sent =
      ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  error_number_ = errno;
  output_blocked_ = sent < 0 && errno == EAGAIN;
  return output_blocked_ ? 0 : sent;
}

std::ptrdiff_t Stream::receive_raw(std::span<std::byte> bytes) {
  const ssize_t received = ::recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (received > 0) {
    return received;
  }
  error_number_ = received == 0 ? 0 : errno;
  return error_number_ == EAGAIN ? 0 : -1;
}

std::size_t Stream::raw_outcome(std::ptrdiff_t result) const {
  if (result >= 0) {
    return result;
  }
  if (error_number_ == 0) {
    throw NetworkError("the connection was closed");
  }
  throw_error_number(error_number_);
}

std::size_t Stream::tls_outcome(int result) const {
  switch (SSL_get_error(tls_.get(), result)) {
    case SSL_ERROR_NONE: return result;
    case SSL_ERROR_WANT_READ:
    case SSL_ERROR_WANT_WRITE: return 0;
    case SSL_ERROR_SYSCALL: return raw_outcome(-1);
    default: throw_tls_failure(tls_.get());
  }
}

bool Stream::send() {
  const std::size_t before = output_.size();
  while (!output_.empty()) {
    const std::span<const std::byte> bytes = output_.bytes();
    std::size_t sent = 0;
    if (tls_) {
      ERR_clear_error();
      sent = tls_outcome(SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size())));
    } else {
      sent = raw_outcome(send_raw(bytes));
    }
    if (sent == 0) {
      break;
    }
    output_.consume(sent);
  }
  return output_.size() != before;
}

bool Stream::receive(std::size_t limit) {
  const std::span<std::byte> room = input_.prepare(limit);
  std::size_t received = 0;
  if (tls_) {
    ERR_clear_error();
    received = tls_outcome(SSL_read(tls_.get(), room.data(), static_cast<int>(room.size())));
  } else {
    received = raw_outcome(receive_raw(room));
  }
  input_.commit(received);
  return received != 0;
}

pollfd Stream::interest() const {
  const bool sending =
      output_blocked_ || (!output_.empty() && (!tls_ || SSL_is_init_finished(tls_.get()) != 0));
  return {socket_.get(), static_cast<short>(sending ? POLLIN | POLLOUT : POLLIN), 0};
}

void Stream::await(const Deadline& deadline) const {
  const pollfd wanted = interest();
  if (deadline.passed() || !net::await({&wanted, 1}, deadline)) {
    throw Silence();
  }
}

std::string printable(std::span<const std::byte> message) {
  constexpr std::size_t longest = 300;
  std::string text;
  for (const std::byte byte : message.first(std::min(message.size(), longest))) {
    text += byte >= std::byte{' '} && byte <= std::byte{'~'} ? static_cast<char>(byte) : '?';
  }
  return text;
}

}  // namespace mtvm::memory::net

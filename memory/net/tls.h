#pragma once

#include <array>
#include <memory>
#include <string>

struct ssl_st;
struct ssl_ctx_st;

namespace mtvm::memory::net {

struct FreeTls {
  void operator()(ssl_st* session) const;
  void operator()(ssl_ctx_st* context) const;
};
using TlsSession = std::unique_ptr<ssl_st, FreeTls>;

// How the two ends of a connection prove who they are. Threads may share one. OpenSSL is not
// initialised until the first is made, which keeps it out of a local run's start-up.
class TlsContext {
 public:
  // TLS 1.3 between holders of one secret. Null for an empty path. Throws OptionError.
  static std::shared_ptr<const TlsContext> from_secret_file(const std::string& path);
  // For clients: the server's certificate must name its host, and lead to an authority that the
  // system trusts or that SSL_CERT_FILE names.
  static std::shared_ptr<const TlsContext> from_certificate_authorities();

  TlsContext();
  TlsContext(const TlsContext&) = delete;
  TlsContext& operator=(const TlsContext&) = delete;

  [[nodiscard]] TlsSession client_session(const std::string& host) const;
  [[nodiscard]] TlsSession server_session() const;

 private:
  static unsigned copy_key(ssl_st* session, unsigned char* key, unsigned room);
  [[nodiscard]] TlsSession new_session() const;

  std::unique_ptr<ssl_ctx_st, FreeTls> context_;
  std::array<unsigned char, 32> key_{};
  bool uses_certificates_ = false;
};

// Throws NetworkError for the failure that OpenSSL has just recorded.
[[noreturn]] void throw_tls_failure(const ssl_st* session);

}  // namespace mtvm::memory::net

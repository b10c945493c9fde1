#include "memory/net/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cstdio>

#include "memory/net/endpoint.h"
#include "memory/net/secret.h"
#include "memory/options.h"

namespace mtvm::memory::net {

void FreeTls::operator()(ssl_st* session) const { SSL_free(session); }
void FreeTls::operator()(ssl_ctx_st* context) const { SSL_CTX_free(context); }

TlsContext::TlsContext() {
  // OpenSSL's clean-up at exit would pull its state from under threads that still use it.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);
  context_.reset(SSL_CTX_new(TLS_method()));
  if (!context_) {
    throw_tls_failure(nullptr);
  }
  SSL_CTX_set_app_data(context_.get(), this);
  SSL_CTX_set_mode(context_.get(),
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_read_ahead(context_.get(), 1);
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
}

std::shared_ptr<const TlsContext> TlsContext::from_secret_file(const std::string& path) {
  if (path.empty()) {
    return nullptr;
  }
  // Whoever overhears a handshake can try guesses against it at leisure.
  constexpr std::size_t shortest = 16;
  const std::string secret = read_secret(path);
  if (secret.size() < shortest) {
    throw OptionError(fmt::format(
        "secret file {}: a secret needs at least {} bytes; `openssl rand -hex 32` makes one", path,
        shortest));
  }

  auto tls = std::make_shared<TlsContext>();
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), tls->key_.data());
  SSL_CTX* context = tls->context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256");
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_psk_server_callback(
      context, [](SSL* session, const char* /*identity*/, unsigned char* key, unsigned room) {
        return copy_key(session, key, room);
      });
  SSL_CTX_set_psk_client_callback(
      context, [](SSL* session, const char* /*hint*/, char* identity, unsigned identity_room,
                  unsigned char* key, unsigned room) {
        std::snprintf(identity, identity_room, "mtvm");
        return copy_key(session, key, room);
      });
  return tls;
}

std::shared_ptr<const TlsContext> TlsContext::from_certificate_authorities() {
  auto tls = std::make_shared<TlsContext>();
  tls->uses_certificates_ = true;
  SSL_CTX_set_default_verify_paths(tls->context_.get());
  return tls;
}

unsigned TlsContext::copy_key(ssl_st* session, unsigned char* key, unsigned room) {
  const auto* tls = static_cast<const TlsContext*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(session)));
  if (room < tls->key_.size()) {
    return 0;
  }
  std::ranges::copy(tls->key_, key);
  return tls->key_.size();
}

TlsSession TlsContext::new_session() const {
  TlsSession session(SSL_new(context_.get()));
  if (!session) {
    throw_tls_failure(nullptr);
  }
  return session;
}

TlsSession TlsContext::client_session(const std::string& host) const {
  TlsSession session = new_session();
  SSL_set_connect_state(session.get());
  // With a secret no authority is trusted, so this refuses a server that offers a certificate in
  // place of the secret.
  SSL_set_verify(session.get(), SSL_VERIFY_PEER, nullptr);
  if (uses_certificates_ &&
      X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), host.c_str()) == 0) {
    if (SSL_set1_host(session.get(), host.c_str()) == 0) {
      throw_tls_failure(nullptr);
    }
    SSL_ctrl(session.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
             const_cast<char*>(host.c_str()));
  }
  return session;
}

TlsSession TlsContext::server_session() const {
  TlsSession session = new_session();
  SSL_set_accept_state(session.get());
  return session;
}

void throw_tls_failure(const ssl_st* session) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  if (session != nullptr && SSL_get_verify_result(session) != X509_V_OK) {
    reason = X509_verify_cert_error_string(SSL_get_verify_result(session));
  }
  throw NetworkError(fmt::format("TLS failed: {}", reason != nullptr ? reason : "closed by peer"));
}

}  // namespace mtvm::memory::net

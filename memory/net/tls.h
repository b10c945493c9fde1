#pragma once

#include <memory>
#include <string>

namespace mtvm::memory::net {

// How the two ends of a connection prove who they are. Threads may share one. OpenSSL is not
// initialised until the first is made, which keeps it out of a local run's start-up.
class TlsContext;

// TLS 1.3 between holders of one secret. Null for an empty path. Throws OptionError.
std::shared_ptr<const TlsContext> tls_from_secret_file(const std::string& path);

// For clients: the server's certificate must name its host, and lead to an authority that the
// system trusts or that SSL_CERT_FILE names.
std::shared_ptr<const TlsContext> tls_from_certificate_authorities();

}  // namespace mtvm::memory::net

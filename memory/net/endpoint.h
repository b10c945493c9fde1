#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mtvm::memory::net {

// A TCP host and port, or else the path of a Unix socket. A path that starts with `@` is in Linux's
// abstract namespace, and leaves no file behind.
struct Endpoint {
  std::string host{};
  std::uint16_t port = 0;
  std::string path{};

  [[nodiscard]] bool is_unix() const { return !path.empty(); }
  [[nodiscard]] bool is_abstract() const { return path.starts_with('@'); }
  [[nodiscard]] std::string host_and_port() const;
  // `tcp://HOST:PORT` or `unix:PATH`.
  [[nodiscard]] std::string to_string() const;
  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

// `tcp://HOST:PORT`, `HOST:PORT` or `unix:PATH`; IPv6 hosts go in brackets. Throws OptionError.
Endpoint parse_endpoint(std::string_view text);

}  // namespace mtvm::memory::net

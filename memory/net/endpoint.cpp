#include "memory/net/endpoint.h"

#include <fmt/core.h>
#include <sys/un.h>

#include <charconv>

#include "memory/options.h"

namespace mtvm::memory::net {

std::string Endpoint::host_and_port() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::string Endpoint::to_string() const {
  return is_unix() ? "unix:" + path : "tcp://" + host_and_port();
}

Endpoint parse_endpoint(std::string_view text) {
  const auto refusal = [text](std::string_view reason) {
    return OptionError(fmt::format("bad address '{}': {}", text, reason));
  };
  if (text.starts_with("unix:")) {
    const std::string_view path = text.substr(text.find(':') + 1);
    constexpr std::size_t longest = sizeof(sockaddr_un::sun_path) - 1;
    if (path.empty() || path.size() > longest) {
      throw refusal(fmt::format("a socket's path takes 1 to {} bytes", longest));
    }
    return {.path = std::string(path)};
  }

  constexpr std::string_view scheme = "tcp://";
  std::string_view rest = text.substr(text.starts_with(scheme) ? scheme.size() : 0);
  if (rest.ends_with('/')) rest.remove_suffix(1);
  const std::size_t colon = rest.rfind(':');
  std::string_view host = rest.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (colon == std::string_view::npos || host.empty() ||
      host.find_first_of(bracketed ? "/@ " : "/@ :[]") != std::string_view::npos ||
      rest.find('/') != std::string_view::npos) {
    throw refusal("expected tcp://HOST:PORT or unix:PATH");
  }
  std::uint16_t port = 0;
  const char* const end = rest.data() + rest.size();
  const auto [stop, error] = std::from_chars(rest.data() + colon + 1, end, port);
  if (error != std::errc{} || stop != end) {
    throw refusal("the port must be a number from 0 to 65535");
  }
  return {.host = std::string(host), .port = port};
}

}  // namespace mtvm::memory::net

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "memory/net/errors.h"

namespace mtvm::memory::net {

// A TCP host and port, or else the path of a Unix socket. A path that starts with `@` is in Linux's
// abstract namespace, and leaves no file behind.
struct Endpoint {
  std::string host{};
  std::uint16_t port = 0;
  std::string path{};

  [[nodiscard]] bool is_unix() const { return !path.empty(); }
  [[nodiscard]] std::string host_and_port() const;
  // `tcp://HOST:PORT` or `unix:PATH`.
  [[nodiscard]] std::string to_string() const;
  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

// `tcp://HOST:PORT`, `HOST:PORT` or `unix:PATH`; IPv6 hosts go in brackets. Throws OptionError.
Endpoint parse_endpoint(std::string_view text);

// The items of a comma-separated list, without the blanks around them.
std::vector<std::string> split_list(std::string_view text);

}  // namespace mtvm::memory::net

#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>

namespace mtvm::memory::net {

// A connection could not be made, or broke. The message is the cause alone.
class NetworkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Nothing listens at the address, or only a tunnel that leads nowhere.
class ConnectionRefused : public NetworkError {
 public:
  using NetworkError::NetworkError;
};

class Silence : public NetworkError {
 public:
  Silence() : NetworkError("no answer within --timeout") {}
};

// A peer's message, shortened and made safe for a terminal.
inline std::string printable(std::span<const std::byte> message) {
  constexpr std::size_t longest = 300;
  std::string text;
  for (const std::byte byte : message.first(std::min(message.size(), longest))) {
    text += byte >= std::byte{' '} && byte <= std::byte{'~'} ? static_cast<char>(byte) : '?';
  }
  return text;
}

}  // namespace mtvm::memory::net

#pragma once

#include <stdexcept>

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

}  // namespace mtvm::memory::net

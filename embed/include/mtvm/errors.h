#pragma once

// Settings that make no sense, and misuse of an interface, throw std::logic_error and its kin.

#include <stdexcept>

namespace mtvm {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A Scheme error that nothing handled, a fault in source text, or a value of the wrong type. The
// message is what the command line would print. The machine can be used again.
class SchemeError : public Error {
 public:
  using Error::Error;
};

// The program called `exit`. The machine can be used again.
class Exit : public Error {
 public:
  explicit Exit(int status) : Error("the program called exit"), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

// A store failed, or gave back a damaged page. The machine or pager can only be destroyed.
class StoreError : public Error {
 public:
  using Error::Error;
};

}  // namespace mtvm

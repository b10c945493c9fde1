#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "vm/value.h"

namespace mtvm::vm {

enum class ErrorKind : std::uint8_t {
  general,
  file,
  read,
  unbound,
  not_a_procedure,
  argument_count,
  stack_overflow,
  limit,  // Any other limit on size.
};

// The fields of a Kind::error object: an ErrorKind as a fixnum, a string and a list.
enum ErrorField : std::uint8_t { error_kind, error_message, error_irritants, error_field_count };

// What a primitive throws. The evaluator makes an error object of it and raises that in Scheme.
// It is shown as the message and then the written irritants: `car: expected a pair, got 5`.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::vector<Value> irritants = {},
                 ErrorKind kind = ErrorKind::general)
      : std::runtime_error(message), irritants_(std::move(irritants)), kind_(kind) {}
  [[nodiscard]] const std::vector<Value>& irritants() const { return irritants_; }
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  std::vector<Value> irritants_;
  ErrorKind kind_;
};

// An Error about a primitive's arguments. The evaluator puts the primitive's name in front.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

// `expected` has its article: "a pair", "an index below 3".
[[noreturn]] void wrong_argument(std::string_view expected, Value got);

// These three leave the evaluator; no Scheme handler sees them.

struct Exit {
  int status;
};
// Nothing handled `payload`, which is good until the machine next runs. The stack is left as it
// was, for Stack::backtrace.
struct Uncaught {
  Value payload;
};
// Ctrl-C. The stack is left likewise.
struct Interrupted {};

}  // namespace mtvm::vm

#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "mtvm/errors.h"

namespace mtvm {

namespace embed {
class Bridge;
class Root;
}  // namespace embed

// A Scheme value. One made in C++ is plain data, which is copied into any machine that gets it. One
// that comes from a machine keeps its object alive through collections; unless it is a boolean, a
// small integer or an inexact real, it is good only in that machine and while that machine exists.
class Value {
 public:
  using List = std::vector<Value>;

  Value() = default;  // The unspecified value.
  // A template, so that a pointer does not become a boolean.
  template <std::same_as<bool> Boolean>
  Value(Boolean truth) : contents_(truth) {}
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Value(Integer number)
      : contents_(static_cast<std::int64_t>(number)) {
    if (!std::in_range<std::int64_t>(number)) throw std::out_of_range("integer above 2^63 - 1");
  }
  Value(double number) : contents_(number) {}
  Value(std::string utf8) : contents_(std::move(utf8)) {}
  Value(const char* utf8) : contents_(std::string(utf8)) {}
  static Value list(List elements) {
    Value value;
    value.contents_ = std::move(elements);
    return value;
  }

  // Everything but #f is true.
  [[nodiscard]] bool is_true() const;

  // These throw SchemeError for a value of another type.
  [[nodiscard]] std::int64_t as_integer() const;
  [[nodiscard]] double as_real() const;         // Also of an exact number.
  [[nodiscard]] std::string as_string() const;  // Also of a symbol.
  [[nodiscard]] List as_list() const;           // Also of a vector, or of multiple values.

 private:
  friend class embed::Bridge;

  std::variant<std::monostate, bool, std::int64_t, double, std::string, List,
               std::shared_ptr<const embed::Root>>
      contents_;
};

}  // namespace mtvm

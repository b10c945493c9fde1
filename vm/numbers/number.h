#pragma once

// Numbers, as the rest of the system sees them. Each number has one representation: an integer that
// fits is a fixnum, a ratio is in lowest terms, and a complex number has an imaginary part other
// than exact zero, and parts that are both exact or both inexact.
//
// Everything here may fault on the heap.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vm/spaces/heap.h"

namespace mtvm::vm {

constexpr bool is_number(Header header) {
  return header.kind() >= Kind::flonum && header.kind() <= Kind::complex;
}
inline bool is_number(Heap& heap, Value value) {
  return value.is_fixnum() || value.is_small_flonum() ||
         (value.is_object() && is_number(heap.header(value)));
}

Value make_integer(Heap& heap, std::int64_t number);

// R7RS's syntax, prefixes included. Nothing if the text is not a number. Throws Error if it is one
// that is too large to hold, such as #e1e999999999.
std::optional<Value> parse_number(Heap& heap, std::string_view text, unsigned radix = 10);
// Whether `parse_number` would take the text in radix 10. Allocates nothing.
bool has_number_syntax(std::string_view text);
// Appends the shortest text that reads back as the same number. The radix is from 2 to 36.
void format_number(std::string& text, Heap& heap, Value number, unsigned radix = 10);

// `eqv?` of two values that are both `is_object`.
bool eqv_objects(Heap& heap, Value left, Value right);
// `eqv?` of any two values.
inline bool eqv(Heap& heap, Value left, Value right) {
  return left == right || (left.is_object() && right.is_object() && eqv_objects(heap, left, right));
}
// The same for numbers that are `eqv?`.
std::uint64_t hash_number(Heap& heap, Value number);

}  // namespace mtvm::vm

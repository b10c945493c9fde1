#pragma once

// What every view of a heap object needs: a check of its kind, and counts kept in its cells. Also
// the making of error objects.

#include <cstdint>

#include "vm/error.h"
#include "vm/spaces/heap.h"

namespace mtvm::vm {

class Machine;

[[noreturn]] void wrong_kind(Kind expected, Value got);

// Returns the object's length. Throws ArgumentError unless it is of that kind.
inline std::uint64_t expect_object(Heap& heap, Value value, Kind kind) {
  if (value.is_object()) {
    const Header header = heap.header(value);
    if (header.is(kind)) return header.length();
  }
  wrong_kind(kind, value);
}

// These two convert between a fixnum and a count or index, without checking.
constexpr Value from_size(std::uint64_t size) {
  return Value::fixnum(static_cast<std::int64_t>(size));
}
constexpr std::uint64_t to_size(Value fixnum) {
  return static_cast<std::uint64_t>(fixnum.as_fixnum());
}

Value make_error_object(Machine& machine, const Error& error);
Value make_error_object(Heap& heap, ErrorKind kind, Value message, Value irritants);

}  // namespace mtvm::vm

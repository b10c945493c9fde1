#pragma once

#include <cstdint>

#include "vm/value.h"

namespace mtvm::vm {

class Heap;
class Machine;

// For two objects at different addresses: whether they are the same boxed number.
bool is_same_number(Heap& heap, Value left, Value right);

inline bool is_eqv(Heap& heap, Value left, Value right) {
  return left == right ||
         (left.is_object() && right.is_object() && is_same_number(heap, left, right));
}

// Terminates on cycles. May allocate work lists, but never collects.
bool is_equal(Machine& machine, Value left, Value right);

}  // namespace mtvm::vm

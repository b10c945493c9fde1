#pragma once

#include "vm/primitives/primitive.h"

namespace mtvm::vm {

// Whether `related` holds of each argument and the next, as for `<` and `string=?`. It checks their
// types, and so it sees every argument, even after the answer is known.
template <class Related>
Value holds_in_chain(Value first, Rest others, Related related) {
  if (others.empty()) related(first, first);
  bool holds = true;
  for (const Value next : others) {
    if (!related(first, next)) holds = false;
    first = next;
  }
  return Value::boolean(holds);
}

}  // namespace mtvm::vm

#pragma once

// Walking and building lists from C++.

#include <cstdint>

#include "vm/machine.h"

namespace mtvm::vm {

struct Pair {
  Value car;
  Value cdr;
};

// Both cells for one translation; a pair never straddles a page.
inline Pair load_pair(Heap& heap, Value pair) {
  return *reinterpret_cast<const Pair*>(
      heap.pager().translate<memory::Access::read>(static_cast<std::uint64_t>(pair.address()), 2));
}

// Notices when a walk comes back to an object, by Brent's method, which touches no page. It misses
// most single returns, but never a walk that repeats for ever. It also listens for Ctrl-C.
class RepeatWatch {
 public:
  explicit RepeatWatch(Machine& machine) : machine_(machine) {}

  bool repeats(Value object) {
    if (object == landmark_) [[unlikely]] {
      return true;
    }
    if (++steps_ % 1024 == 0) [[unlikely]] {
      machine_.check_interrupt();
      if ((steps_ & (steps_ - 1)) == 0) landmark_ = object;
    }
    return false;
  }

 private:
  Machine& machine_;
  Value landmark_ = Value::null();
  std::uint64_t steps_ = 0;
};

[[noreturn]] inline void refuse_circular_list() {
  throw ArgumentError("expected a list, got a circular list");
}

// Calls `found(pair, element)` along a list until it is true, and returns that pair; otherwise
// whatever ends the list. Refuses a circular list.
template <class Found>
[[gnu::always_inline]] inline Value find_pair(Machine& machine, Value list, Found found) {
  RepeatWatch watch(machine);
  while (list.is_pair()) {
    const Pair pair = load_pair(machine.heap(), list);
    if (found(list, pair.car)) break;
    if (watch.repeats(list)) refuse_circular_list();
    list = pair.cdr;
  }
  return list;
}

// Calls `visit(pair, element)` along a proper list, and refuses any other.
template <class Visit>
[[gnu::always_inline]] inline void for_each_pair(Machine& machine, Value list, Visit visit) {
  const Value end = find_pair(machine, list, [&](Value pair, Value element) {
    visit(pair, element);
    return false;
  });
  if (!end.is_null()) wrong_argument("a list", list);
}

// Builds a list from its first element to its last, inside one primitive.
class ListBuilder {
 public:
  explicit ListBuilder(Heap& heap) : heap_(heap) {}

  [[gnu::always_inline]] void add(Value element) {
    const Value pair = heap_.cons(element, Value::null());
    finish(pair);
    last_ = pair;
  }
  [[nodiscard]] Value list() const { return first_; }
  // Returns the list, ended with `tail`.
  [[gnu::always_inline]] Value finish(Value tail) {
    if (last_.is_pair()) {
      heap_.initialize(cdr_address(last_), tail);
    } else {
      first_ = tail;
    }
    return first_;
  }

 private:
  Heap& heap_;
  Value first_ = Value::null();
  Value last_ = Value::null();
};

}  // namespace mtvm::vm

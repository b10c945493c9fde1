#pragma once

// Walking and building lists from C++.

#include <cstdint>

#include "vm/machine.h"

namespace mtvm::vm {

struct Pair {
  Value car;
  Value cdr;
};

// Reads both cells with one address translation, which is safe because a pair never straddles a
// page.
inline Pair load_pair(Heap& heap, Value pair) {
  return *reinterpret_cast<const Pair*>(
      heap.pager().translate<memory::Access::read>(static_cast<std::uint64_t>(pair.address()), 2));
}

// Reads the pairs of one list, with the same references as `load_pair`. It remembers the current
// page, so while the list stays in that page, the processor can fetch the page's table entry
// without waiting for the previous cdr to be loaded. That makes `length` twice as fast.
class ListCursor {
 public:
  explicit ListCursor(Heap& heap) : pager_(heap.pager()), page_size_(pager_.page_size()) {}

  [[gnu::always_inline]] Pair load(Value pair) { return *find(pair, 2); }
  [[gnu::always_inline]] Value cdr(Value pair) { return find(pair, 1)->cdr; }

 private:
  [[gnu::always_inline]] const Pair* find(Value pair, std::size_t cells) {
    if (pager_.observed()) [[unlikely]] {
      return reinterpret_cast<const Pair*>(pager_.translate<memory::Access::read>(
          static_cast<std::uint64_t>(pair.address()), cells));
    }
    if ((pair.bits() ^ anchor_) >= page_size_) [[unlikely]] {
      anchor_ = pair.bits();
      page_ = anchor_ >> pager_.page_shift();
      asm volatile("");  // Keeps this a branch: a conditional move would wait for the cdr.
    }
    std::uintptr_t entry = pager_.table<memory::Access::read>()[page_];
    if (entry == 0) [[unlikely]] {
      entry = pager_.miss(page_, memory::Access::read);
    }
    return reinterpret_cast<const Pair*>(entry - static_cast<std::uint64_t>(Tag::pair) +
                                         pair.bits());
  }

  memory::Pager& pager_;
  std::uint64_t page_size_;
  std::uint64_t anchor_ = 0;  // A pair in `page_`.
  std::uint64_t page_ = 0;
};

// Detects a cycle by Brent's method, which touches no page: it compares each object with one
// landmark that it moves ever more rarely. It may miss an object that is only met twice, but never
// a walk that repeats for ever. It also checks for Ctrl-C.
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
  ListCursor cursor(machine.heap());
  while (list.is_pair()) {
    const Pair pair = cursor.load(list);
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

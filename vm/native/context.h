#pragma once

// What the translator knows of the top record at one place in native code: where each register's
// value is, and what has been found out about it. The same bytecode is translated again for a
// context that knows more, which is how checks come to be made only once.

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "vm/bytecode/register_set.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm::native {

// Each of these holds for as long as the value lives. A string's kind may change, so it has none.
enum class Type : std::uint8_t {
  any,
  immediate,  // Anything that is not a pointer, such as the next three.
  fixnum,
  flonum,  // An immediate double.
  character,
  pair,
  closure,
  object,  // Anything with that tag, such as the next three.
  vector,
  bytevector,
  record,  // Or multiple values, which are also known by their whole header.
};

// The narrowest type that the value's own bits show.
Type type_by_tag(Value value);
bool includes(Type wide, Type narrow);
inline bool can_overlap(Type first, Type second) {
  return includes(first, second) || includes(second, first);
}

// The number of one of the processor's registers, among those of its class that hold values. To
// keep them apart from a record's registers, they are called *places*.
using Place = std::int8_t;
inline constexpr Place nowhere = -1;
inline constexpr Place word_places = 8;
inline constexpr Place double_places = 14;
// A call passes this many arguments in the first places, and a result comes back in place 0.
inline constexpr Place argument_places = 6;

// One bit for each of an object's first granules.
using Granules = std::uint8_t;

// One register of the record. Registers that share a place hold the same value.
struct Slot {
  std::uint8_t index = 0;
  Type type = Type::any;
  Place word = nowhere;      // Holds the value.
  Place unboxed = nowhere;   // Holds the double that it stands for.
  bool is_stored = true;     // The record itself holds it.
  bool is_constant = false;  // Never a pointer, since code holds no heap address.
  // Those that are known to be on mapped pages. Any call out of native code may unmap them.
  Granules readable = 0;
  Granules writable = 0;
  // A constant's bits, the header for Type::record, or the address of the code for Type::closure.
  // For those two it is zero if that is not known.
  std::uint64_t detail = 0;

  [[nodiscard]] bool is_plain() const { return *this == Slot{.index = index}; }
  friend bool operator==(const Slot&, const Slot&) = default;
};

// A register that has no slot here is in the record or is dead, and nothing is known of it.
class Context {
 public:
  Context() = default;
  Context(std::span<const Slot> slots, bool code_is_mapped)
      : is_code_mapped(code_is_mapped), slots_(slots.begin(), slots.end()) {}

  [[nodiscard]] Slot get(unsigned index) const;
  // The reference is good until a slot is removed.
  Slot& operator[](unsigned index);
  void keep_only(RegisterSet live);
  // Forgets every place and mapped page, which is all that a call can spoil.
  void forget_places_and_pages();
  void forget_heap_pages();

  auto begin() { return slots_.begin(); }
  auto end() { return slots_.end(); }
  [[nodiscard]] auto begin() const { return slots_.begin(); }
  [[nodiscard]] auto end() const { return slots_.end(); }
  [[nodiscard]] std::span<const Slot> slots() const { return {slots_.data(), slots_.size()}; }

  // A place of that class that no slot has, or `nowhere`.
  [[nodiscard]] Place free_place(Place Slot::*kind) const;
  // A context that code for several predecessors can start from. It has no constants, and no two
  // registers share a place.
  [[nodiscard]] Context generalized() const;
  // Whether all that this one knows is true in `other`. Places do not matter.
  [[nodiscard]] bool admits(const Context& other) const;
  // Keeps only the knowledge that `other` shares.
  void weaken_to(const Context& other);

  bool is_code_mapped = false;  // The page of the instruction at hand.

 private:
  // A call's closure may lie just beyond the caller's registers.
  boost::container::static_vector<Slot, Stack::max_register_limit + 1> slots_;
};

// These two are for calls and returns that go through the TargetCache.
Context context_on_entry(unsigned argument_count);
Context context_on_return(unsigned result_register);

}  // namespace mtvm::vm::native

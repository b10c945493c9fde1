#pragma once

// A primitive is a plain function and one line in its file's table:
//
//   Value string_copy(Machine& machine, Value string, Optional start, Optional end);
//   primitive<string_copy>("string-copy", library::base),
//
// Its arity comes from its parameters: any number of Value, then of Optional, then one Rest. It
// reports faults by throwing (vm/error.h). No collection happens while it runs, and it never calls
// Scheme: procedures that take procedures are written in frontend/scheme/library/.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "vm/value.h"

namespace mtvm::vm {

class Machine;

// A call passes at most this many arguments in registers. When a primitive gets more, the cell
// after them is a vector of all the arguments.
inline constexpr std::uint32_t max_register_arguments = 10;

// An argument that may be left out, and then `is_absent()`.
struct Optional : Value {};

// The remaining arguments.
class Rest {
 public:
  Rest(Machine& machine, const Value* arguments, std::size_t first, std::size_t end)
      : machine_(&machine), arguments_(arguments), first_(first), end_(end) {}
  [[nodiscard]] std::size_t size() const { return end_ - first_; }
  [[nodiscard]] bool empty() const { return end_ == first_; }
  // May fault on the heap.
  Value operator[](std::size_t index) const {
    const std::size_t position = first_ + index;
    return position < max_register_arguments ? arguments_[position] : overflow(position);
  }

  struct Iterator {
    const Rest* rest;
    std::size_t index;
    Value operator*() const { return (*rest)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

 private:
  [[nodiscard]] Value overflow(std::size_t position) const;

  Machine* machine_;
  const Value* arguments_;
  std::size_t first_;
  std::size_t end_;
};

// What the compiler may assume of a call. It knows a primitive only by these declarations, never by
// its name.
enum class Effect : std::uint8_t {
  // It never fails and changes nothing, so an unused call may be dropped. It is also foldable.
  none,
  // Given immediate arguments, the result depends on nothing else, so it may be found when
  // compiling.
  foldable,
  // An unused call may be dropped, but the result is a new object or is read from one.
  removable,
  // It may fail or do input and output, but it stores no argument in an older object.
  any,
  // It may store an argument where other code will find it.
  mutates,
  // It may collect, load code or read the stack. It runs in an activation record of its own, and a
  // collection invalidates the values that it holds. A Rest points into that record, so it is good
  // only until the stack is touched.
  machine,
};

enum class Trait : std::uint8_t {
  boolean = 1,  // The result is #t or #f.
  quick = 2,    // It takes little time on any immediate arguments, however large.
  // It captures a continuation, or compiles code that may, so that some call may return twice.
  captures = 4,
  reads_counters = 8,  // A machine that may run it must count instructions and accesses.
  // It changes nothing but the contents of pages, and never waits, so the scout may call it. That
  // is true of the first three Effects without saying so.
  confined = 16,
  fails = 32,  // It never returns.
};

// The primitives that the compiler rewrites, has special instructions for, or calls on its own.
// Each is declared by exactly one primitive of vm/primitives/.
// clang-format off
enum class Intrinsic : std::uint8_t {
  none,
  add, subtract, multiply, divide,
  equal, less, greater, at_most, at_least, is_zero, is_positive, is_negative, is_even,
  is_false, is_end_of_file, identical, equivalent, alike,
  car, cdr, caar, cadr, cdar, cddr, list, append,
  vector, vector_ref, vector_set, field,
  values, check_values, apply, apply_values, fail_unbound,
  make_record_type, make_record, is_record, record_ref, record_set,
};

// The common cases that native code does without a call (vm/native/x86_64/shortcuts.cpp). It knows
// the intrinsics too.
enum class Shortcut : std::uint8_t {
  none,
  // `find_identical` is for eq?. `find_alike` is for a test that is eq? unless the key is a pointer.
  find_identical, find_alike, look_up_identical, look_up_alike,
  length, reverse, list_tail, list_ref,
  is_odd, absolute, square, minimum, maximum, square_root, to_inexact,
  bits_and, bits_or, bits_xor, bits_not, shift,
  accepts_integers,  // A predicate that holds for every fixnum, and only for numbers.
  is_boolean, is_string, bytevector_length, to_character,
  character_less, character_greater, character_at_most, character_at_least,
  capture, resume,
};
// clang-format on

struct Primitive {
  using Function = Value (*)(Machine&, const Value* arguments, std::size_t count);

  std::string_view name;
  std::string_view library;  // Empty for the `%` names that only frontend/scheme/library/ sees.
  Function function;
  std::uint8_t required;
  std::uint8_t optional;
  bool rest;
  Effect effect;
  std::uint8_t traits = 0;
  Intrinsic intrinsic = Intrinsic::none;
  // If these are set, a call with one argument is the same as outer(inner(argument)).
  Intrinsic outer = Intrinsic::none;
  Intrinsic inner = Intrinsic::none;
  Shortcut shortcut = Shortcut::none;

  // These four add to a declaration.
  [[nodiscard]] constexpr Primitive with(Shortcut common_case) const {
    Primitive declared = *this;
    declared.shortcut = common_case;
    return declared;
  }
  [[nodiscard]] constexpr Primitive with(Trait trait) const {
    Primitive declared = *this;
    declared.traits |= static_cast<std::uint8_t>(trait);
    return declared;
  }
  [[nodiscard]] constexpr Primitive as(Intrinsic which) const {
    Primitive declared = *this;
    declared.intrinsic = which;
    return declared;
  }
  [[nodiscard]] constexpr Primitive composed_of(Intrinsic last, Intrinsic first) const {
    Primitive declared = *this;
    declared.outer = last;
    declared.inner = first;
    return declared;
  }

  [[nodiscard]] constexpr bool has(Trait trait) const {
    return (traits & static_cast<std::uint8_t>(trait)) != 0;
  }
  [[nodiscard]] constexpr bool is_foldable() const {
    return effect == Effect::none || effect == Effect::foldable;
  }
  [[nodiscard]] constexpr bool is_confined() const {
    return effect <= Effect::removable || has(Trait::confined);
  }
  [[nodiscard]] constexpr bool accepts(std::size_t count) const {
    return count >= required && (rest || count <= std::size_t{required} + optional);
  }
};

namespace library {
inline constexpr std::string_view internal{};
inline constexpr std::string_view base = "(scheme base)";
inline constexpr std::string_view character = "(scheme char)";
inline constexpr std::string_view complex = "(scheme complex)";
inline constexpr std::string_view cxr = "(scheme cxr)";
inline constexpr std::string_view file = "(scheme file)";
inline constexpr std::string_view inexact = "(scheme inexact)";
inline constexpr std::string_view process_context = "(scheme process-context)";
inline constexpr std::string_view read = "(scheme read)";
inline constexpr std::string_view time = "(scheme time)";
inline constexpr std::string_view write = "(scheme write)";
inline constexpr std::string_view lists = "(srfi 1)";
inline constexpr std::string_view random = "(srfi 27)";
inline constexpr std::string_view hash_tables = "(srfi 69)";
inline constexpr std::string_view bits = "(srfi 151)";
inline constexpr std::string_view extras = "(mt extras)";
inline constexpr std::string_view paging = "(mt paging)";
}  // namespace library

namespace detail {

template <class Parameter>
Parameter argument(Machine& machine, const Value* arguments, std::size_t count, std::size_t index) {
  if constexpr (std::is_same_v<Parameter, Rest>) {
    return Rest{machine, arguments, index, count < index ? index : count};
  } else if constexpr (std::is_same_v<Parameter, Optional>) {
    return Optional{index < count ? arguments[index] : Value::absent()};
  } else {
    return arguments[index];
  }
}

template <auto function, class... Parameters>
Value call_primitive(Machine& machine, [[maybe_unused]] const Value* arguments,
                     [[maybe_unused]] std::size_t count) {
  return [&]<std::size_t... index>(std::index_sequence<index...>) {
    return function(machine, argument<Parameters>(machine, arguments, count, index)...);
  }
  (std::index_sequence_for<Parameters...>{});
}

template <auto function, class... Parameters>
constexpr Primitive describe(Value (* /*signature*/)(Machine&, Parameters...),
                             std::string_view name, std::string_view library, Effect effect) {
  static_assert(sizeof...(Parameters) <= max_register_arguments);
  return {name,
          library,
          &call_primitive<function, Parameters...>,
          (0 + ... + std::is_same_v<Parameters, Value>),
          (0 + ... + std::is_same_v<Parameters, Optional>),
          (false || ... || std::is_same_v<Parameters, Rest>),
          effect};
}

}  // namespace detail

template <auto function>
constexpr Primitive primitive(std::string_view name, std::string_view library,
                              Effect effect = Effect::any) {
  return detail::describe<function>(function, name, library, effect);
}

// A primitive whose result is #t or #f.
template <auto function>
constexpr Primitive predicate(std::string_view name, std::string_view library,
                              Effect effect = Effect::any) {
  return primitive<function>(name, library, effect).with(Trait::boolean);
}

// Gives Trait::confined to a whole table, but for its Effect::machine primitives.
template <std::size_t size>
constexpr std::array<Primitive, size> all_confined(std::array<Primitive, size> table) {
  for (Primitive& each : table) {
    if (each.effect != Effect::machine) each = each.with(Trait::confined);
  }
  return table;
}

// What each file of primitives defines, and vm/primitives/tables.h lists.
using PrimitiveTable = std::span<const Primitive>;

// Every table in that list.
std::span<const PrimitiveTable> primitive_tables();
// The primitive of that name in those tables. There must be one.
const Primitive& find_primitive(std::string_view name);
const Primitive& find_primitive(Intrinsic intrinsic);

}  // namespace mtvm::vm

// The first half of R7RS 6.4, and (scheme cxr).

#include <algorithm>
#include <array>
#include <string_view>

#include "vm/primitives/predicates.h"

namespace mtvm::vm {
namespace {

// `path` is the letters between c and r, so the last is followed first.
Value follow_path(Heap& heap, Value value, std::string_view path) {
  for (std::size_t step = path.size(); step != 0; --step) {
    if (!value.is_pair()) wrong_argument("a pair", value);
    value = path[step - 1] == 'a' ? heap.car(value) : heap.cdr(value);
  }
  return value;
}

// A name such as "cadr", as a template's argument.
template <std::size_t size>
struct AccessorName {
  constexpr AccessorName(const char (&literal)[size]) {
    std::copy_n(literal, size, letters.data());
  }
  [[nodiscard]] constexpr std::string_view whole() const { return {letters.data(), size - 1}; }
  [[nodiscard]] constexpr std::string_view path() const { return whole().substr(1, size - 3); }

  std::array<char, size> letters{};
};

template <AccessorName name>
Value access_path(Machine& machine, Value pair) {
  return follow_path(machine.heap(), pair, name.path());
}

// For a path of one or two steps.
constexpr Intrinsic short_accessor(std::string_view path) {
  if (path.size() == 1) return path[0] == 'a' ? Intrinsic::car : Intrinsic::cdr;
  if (path[0] == 'a') return path[1] == 'a' ? Intrinsic::caar : Intrinsic::cadr;
  return path[1] == 'a' ? Intrinsic::cdar : Intrinsic::cddr;
}

template <AccessorName name>
constexpr Primitive accessor = [] {
  const std::string_view path = name.path();
  if (path.size() <= 2) {
    return primitive<access_path<name>>(name.whole(), library::base).as(short_accessor(path));
  }
  const std::size_t split = path.size() - 2;
  return primitive<access_path<name>>(name.whole(), library::cxr)
      .composed_of(short_accessor(path.substr(0, split)), short_accessor(path.substr(split)));
}();

Value make_pair(Machine& machine, Value car, Value cdr) { return machine.heap().cons(car, cdr); }

template <HeapAddress (*cell)(Value)>
Value set_pair_cell(Machine& machine, Value pair, Value value) {
  if (!pair.is_pair()) wrong_argument("a pair", pair);
  machine.heap().store(cell(pair), value);
  return Value::unspecified();
}

}  // namespace

PrimitiveTable pairs_primitives() {
  static constexpr auto table = all_confined(std::array{
      predicate<test_value<&Value::is_pair>>("pair?", library::base, Effect::none),
      predicate<test_value<&Value::is_null>>("null?", library::base, Effect::none),
      primitive<make_pair>("cons", library::base, Effect::removable),
      primitive<set_pair_cell<car_address>>("set-car!", library::base, Effect::mutates),
      primitive<set_pair_cell<cdr_address>>("set-cdr!", library::base, Effect::mutates),
      accessor<"car">,
      accessor<"cdr">,
      accessor<"caar">,
      accessor<"cadr">,
      accessor<"cdar">,
      accessor<"cddr">,
      accessor<"caaar">,
      accessor<"caadr">,
      accessor<"cadar">,
      accessor<"caddr">,
      accessor<"cdaar">,
      accessor<"cdadr">,
      accessor<"cddar">,
      accessor<"cdddr">,
      accessor<"caaaar">,
      accessor<"caaadr">,
      accessor<"caadar">,
      accessor<"caaddr">,
      accessor<"cadaar">,
      accessor<"cadadr">,
      accessor<"caddar">,
      accessor<"cadddr">,
      accessor<"cdaaar">,
      accessor<"cdaadr">,
      accessor<"cdadar">,
      accessor<"cdaddr">,
      accessor<"cddaar">,
      accessor<"cddadr">,
      accessor<"cdddar">,
      accessor<"cddddr">,
  });
  return table;
}

}  // namespace mtvm::vm

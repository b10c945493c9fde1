// Pairs, and `equal?`.

#include <array>
#include <string_view>

#include "vm/data/equivalence.h"
#include "vm/primitives/arguments.h"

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

template <char... letters>
Value access_path(Machine& machine, Value pair) {
  static constexpr std::array path{letters...};
  return follow_path(machine.heap(), pair, {path.data(), path.size()});
}

template <char... letters>
constexpr Primitive accessor(std::string_view name) {
  return primitive<access_path<letters...>>(name,
                                            sizeof...(letters) <= 2 ? library::base : library::cxr);
}

Value make_pair(Machine& machine, Value car, Value cdr) { return machine.heap().cons(car, cdr); }

template <HeapAddress (*cell)(Value)>
Value set_pair_cell(Machine& machine, Value pair, Value value) {
  if (!pair.is_pair()) wrong_argument("a pair", pair);
  machine.heap().store(cell(pair), value);
  return Value::unspecified();
}

Value test_pair(Machine& /*machine*/, Value value) { return Value::boolean(value.is_pair()); }
Value test_null(Machine& /*machine*/, Value value) { return Value::boolean(value.is_null()); }

Value test_equal(Machine& machine, Value left, Value right) {
  return Value::boolean(is_equal(machine, left, right));
}

}  // namespace

PrimitiveTable pair_primitives() {
  static constexpr std::array table{
      primitive<test_equal>("equal?", library::base, Effect::predicate),
      primitive<test_pair>("pair?", library::base, Effect::predicate),
      primitive<test_null>("null?", library::base, Effect::predicate),
      primitive<make_pair>("cons", library::base),
      primitive<set_pair_cell<car_address>>("set-car!", library::base),
      primitive<set_pair_cell<cdr_address>>("set-cdr!", library::base),
      accessor<'a'>("car"),
      accessor<'d'>("cdr"),
      accessor<'a', 'a'>("caar"),
      accessor<'a', 'd'>("cadr"),
      accessor<'d', 'a'>("cdar"),
      accessor<'d', 'd'>("cddr"),
      accessor<'a', 'a', 'a'>("caaar"),
      accessor<'a', 'a', 'd'>("caadr"),
      accessor<'a', 'd', 'a'>("cadar"),
      accessor<'a', 'd', 'd'>("caddr"),
      accessor<'d', 'a', 'a'>("cdaar"),
      accessor<'d', 'a', 'd'>("cdadr"),
      accessor<'d', 'd', 'a'>("cddar"),
      accessor<'d', 'd', 'd'>("cdddr"),
      accessor<'a', 'a', 'a', 'a'>("caaaar"),
      accessor<'a', 'a', 'a', 'd'>("caaadr"),
      accessor<'a', 'a', 'd', 'a'>("caadar"),
      accessor<'a', 'a', 'd', 'd'>("caaddr"),
      accessor<'a', 'd', 'a', 'a'>("cadaar"),
      accessor<'a', 'd', 'a', 'd'>("cadadr"),
      accessor<'a', 'd', 'd', 'a'>("caddar"),
      accessor<'a', 'd', 'd', 'd'>("cadddr"),
      accessor<'d', 'a', 'a', 'a'>("cdaaar"),
      accessor<'d', 'a', 'a', 'd'>("cdaadr"),
      accessor<'d', 'a', 'd', 'a'>("cdadar"),
      accessor<'d', 'a', 'd', 'd'>("cdaddr"),
      accessor<'d', 'd', 'a', 'a'>("cddaar"),
      accessor<'d', 'd', 'a', 'd'>("cddadr"),
      accessor<'d', 'd', 'd', 'a'>("cdddar"),
      accessor<'d', 'd', 'd', 'd'>("cddddr"),
  };
  return table;
}

}  // namespace mtvm::vm

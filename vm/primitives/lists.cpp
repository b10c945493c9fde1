// The list procedures that call no procedure.

#include "vm/data/lists.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "vm/data/equivalence.h"
#include "vm/primitives/arguments.h"

namespace mtvm::vm {
namespace {

struct ListShape {
  std::uint64_t length;
  Value end;  // A pair, if the list is circular.
};

ListShape shape_of(Machine& machine, Value list) {
  RepeatWatch watch(machine);
  ListCursor cursor(machine.heap());
  std::uint64_t length = 0;
  for (; list.is_pair() && !watch.repeats(list); list = cursor.cdr(list)) ++length;
  return {length, list};
}

Value is_proper_list(Machine& machine, Value value) {
  return Value::boolean(shape_of(machine, value).end.is_null());
}

Value is_circular_list(Machine& machine, Value value) {
  return Value::boolean(shape_of(machine, value).end.is_pair());
}

Value length_of_list(Machine& machine, Value list) { return from_size(expect_list(machine, list)); }

Value length_unless_circular(Machine& machine, Value list) {
  const ListShape shape = shape_of(machine, list);
  if (!shape.end.is_pair() && !shape.end.is_null()) wrong_argument("a list", list);
  return shape.end.is_pair() ? Value::boolean(false) : from_size(shape.length);
}

Value list_of_arguments(Machine& machine, Rest elements) {
  Value list = Value::null();
  for (std::size_t index = elements.size(); index != 0; --index) {
    list = machine.heap().cons(elements[index - 1], list);
  }
  return list;
}

Value dotted_list_of_arguments(Machine& machine, Value first, Rest others) {
  ListBuilder list(machine.heap());
  for (const Value next : others) list.add(std::exchange(first, next));
  return list.finish(first);
}

Value make_filled_list(Machine& machine, Value length, Optional fill) {
  const Value element = fill.is_absent() ? Value::unspecified() : Value{fill};
  Value list = Value::null();
  for (std::uint64_t count = expect_length(length); count != 0; --count) {
    machine.check_interrupt();
    list = machine.heap().cons(element, list);
  }
  return list;
}

Value append_lists(Machine& machine, Rest lists) {
  if (lists.empty()) return Value::null();
  ListBuilder result(machine.heap());
  for (std::size_t index = 0; index + 1 < lists.size(); ++index) {
    for_each_pair(machine, lists[index], [&](Value, Value element) { result.add(element); });
  }
  return result.finish(lists[lists.size() - 1]);
}

Value last_pair(Machine& machine, Value list) {
  if (!list.is_pair()) wrong_argument("a pair", list);
  Value last = list;
  find_pair(machine, list, [&](Value pair, Value) {
    last = pair;
    return false;
  });
  return last;
}

Value last_element(Machine& machine, Value list) {
  return machine.heap().car(last_pair(machine, list));
}

Value append_in_place(Machine& machine, Rest lists) {
  if (lists.empty()) return Value::null();
  Value result = lists[lists.size() - 1];
  for (std::size_t index = lists.size() - 1; index != 0; --index) {
    const Value list = lists[index - 1];
    if (list.is_null()) continue;
    machine.heap().set_cdr(last_pair(machine, list), result);
    result = list;
  }
  return result;
}

Value append_reverse(Machine& machine, Value list, Value tail) {
  for_each_pair(machine, list,
                [&](Value, Value element) { tail = machine.heap().cons(element, tail); });
  return tail;
}

Value reverse_list(Machine& machine, Value list) {
  return append_reverse(machine, list, Value::null());
}

Value append_reverse_in_place(Machine& machine, Value list, Value tail) {
  expect_list(machine, list);
  while (list.is_pair()) {
    const Value rest = machine.heap().cdr(list);
    machine.heap().set_cdr(list, tail);
    tail = std::exchange(list, rest);
  }
  return tail;
}

Value reverse_in_place(Machine& machine, Value list) {
  return append_reverse_in_place(machine, list, Value::null());
}

Value copy_list(Machine& machine, Value list) {
  ListBuilder copy(machine.heap());
  return copy.finish(find_pair(machine, list, [&](Value, Value element) {
    copy.add(element);
    return false;
  }));
}

[[noreturn]] void list_too_short(Value list, std::uint64_t wanted) {
  wrong_argument(fmt::format("a list of at least {} element{}", wanted, wanted == 1 ? "" : "s"),
                 list);
}

// What follows the first `count` pairs. If `to_element`, that must be a pair.
Value skip_pairs(Machine& machine, Value list, Value count, bool to_element) {
  const std::uint64_t steps = expect_length(count, to_element ? "an index" : "a count");
  Value rest = list;
  ListCursor cursor(machine.heap());
  std::uint64_t step = 0;
  for (; step != steps && rest.is_pair(); ++step) {
    machine.check_interrupt();
    rest = cursor.cdr(rest);
  }
  if (step != steps || (to_element && !rest.is_pair())) {
    list_too_short(list, steps + (to_element ? 1 : 0));
  }
  return rest;
}

Value list_tail(Machine& machine, Value list, Value count) {
  return skip_pairs(machine, list, count, false);
}

Value list_ref(Machine& machine, Value list, Value index) {
  return machine.heap().car(skip_pairs(machine, list, index, true));
}

Value list_set(Machine& machine, Value list, Value index, Value element) {
  machine.heap().set_car(skip_pairs(machine, list, index, true), element);
  return Value::unspecified();
}

Value list_head(Machine& machine, Value list, Value count) {
  const std::uint64_t wanted = expect_length(count, "a count");
  ListBuilder head(machine.heap());
  Value rest = list;
  for (std::uint64_t taken = 0; taken != wanted; ++taken) {
    if (!rest.is_pair()) list_too_short(list, wanted);
    machine.check_interrupt();
    const Pair pair = load_pair(machine.heap(), rest);
    head.add(pair.car);
    rest = pair.cdr;
  }
  return head.list();
}

enum class Sameness : std::uint8_t { eq, eqv, equal };

template <Sameness sameness>
bool are_same(Machine& machine, Value left, Value right) {
  if constexpr (sameness == Sameness::eq) return left == right;
  if constexpr (sameness == Sameness::eqv) return is_eqv(machine.heap(), left, right);
  return is_equal(machine, left, right);
}

// The pair at which a search of a list stopped, or #f if it came to the end.
Value search_result(Value list, Value stop) {
  if (stop.is_pair()) return stop;
  if (!stop.is_null()) wrong_argument("a list", list);
  return Value::boolean(false);
}

template <Sameness sameness>
Value find_member(Machine& machine, Value key, Value list) {
  if constexpr (sameness != Sameness::eq) {
    if (!key.is_pointer()) return find_member<Sameness::eq>(machine, key, list);
  }
  return search_result(list, find_pair(machine, list, [&](Value, Value element) {
                         return are_same<sameness>(machine, key, element);
                       }));
}

template <Sameness sameness>
Value find_association(Machine& machine, Value key, Value list) {
  if constexpr (sameness != Sameness::eq) {
    if (!key.is_pointer()) return find_association<Sameness::eq>(machine, key, list);
  }
  Value association = Value::null();
  const Value stop = find_pair(machine, list, [&](Value, Value element) {
    if (!element.is_pair()) wrong_argument("a list of pairs", list);
    association = element;
    return are_same<sameness>(machine, key, machine.heap().car(element));
  });
  return stop.is_pair() ? association : search_result(list, stop);
}

}  // namespace

PrimitiveTable lists_primitives() {
  static constexpr auto table = all_confined(std::array{
      predicate<is_proper_list>("list?", library::base, Effect::none),
      primitive<list_of_arguments>("list", library::base, Effect::removable).as(Intrinsic::list),
      primitive<make_filled_list>("make-list", library::base),
      primitive<length_of_list>("length", library::base).with(Shortcut::length),
      primitive<append_lists>("append", library::base).as(Intrinsic::append),
      primitive<reverse_list>("reverse", library::base).with(Shortcut::reverse),
      primitive<copy_list>("list-copy", library::base),
      primitive<list_tail>("list-tail", library::base).with(Shortcut::list_tail),
      primitive<list_ref>("list-ref", library::base).with(Shortcut::list_ref),
      primitive<list_set>("list-set!", library::base, Effect::mutates),
      primitive<find_member<Sameness::eq>>("memq", library::base).with(Shortcut::find_identical),
      primitive<find_member<Sameness::eqv>>("memv", library::base).with(Shortcut::find_alike),
      primitive<find_member<Sameness::equal>>("%member", library::internal)
          .with(Shortcut::find_alike),
      primitive<find_association<Sameness::eq>>("assq", library::base)
          .with(Shortcut::look_up_identical),
      primitive<find_association<Sameness::eqv>>("assv", library::base)
          .with(Shortcut::look_up_alike),
      primitive<find_association<Sameness::equal>>("%assoc", library::internal)
          .with(Shortcut::look_up_alike),
      predicate<is_circular_list>("circular-list?", library::lists, Effect::none),
      primitive<length_unless_circular>("length+", library::lists),
      primitive<dotted_list_of_arguments>("cons*", library::lists),
      primitive<list_head>("take", library::lists),
      primitive<list_tail>("drop", library::lists).with(Shortcut::list_tail),
      primitive<last_pair>("last-pair", library::lists),
      primitive<last_element>("last", library::lists),
      primitive<append_in_place>("append!", library::lists, Effect::mutates),
      primitive<append_reverse>("append-reverse", library::lists),
      primitive<append_reverse_in_place>("append-reverse!", library::lists, Effect::mutates),
      primitive<reverse_in_place>("reverse!", library::lists, Effect::mutates),
      primitive<list_head>("list-head", library::extras),
  });
  return table;
}

}  // namespace mtvm::vm

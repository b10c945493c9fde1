// R7RS 6.7, and conversions between strings and the other sequences.

#include <array>
#include <functional>

#include "vm/primitives/arguments.h"
#include "vm/primitives/predicates.h"
#include "vm/primitives/sequences.h"
#include "vm/text/cases.h"
#include "vm/text/text.h"

namespace mtvm::vm {
namespace {

constexpr auto character_value = [](char32_t code) { return Value::character(code); };
constexpr auto character_code = [](Value character) { return character.as_character(); };

Value make_filled_string(Machine& machine, Value length, Optional fill) {
  const char32_t character = fill.is_absent() ? U' ' : expect_character(fill);
  const NewString string{machine.heap(), expect_length(length), !is_narrow(character)};
  fill_text(machine.heap(), string.text, character);
  return string.value;
}

Value string_of_characters(Machine& machine, Rest characters) {
  char32_t all = 0;
  for (const Value character : characters) all |= expect_character(character);
  const NewString string{machine.heap(), characters.size(), !is_narrow(all)};
  for (std::size_t index = 0; index < characters.size(); ++index) {
    set_character(machine.heap(), string.text, index, characters[index].as_character());
  }
  return string.value;
}

Value string_length(Machine& machine, Value string) {
  return from_size(text_of(machine.heap(), string).length);
}

Value string_ref(Machine& machine, Value string, Value index) {
  const Text text = text_of(machine.heap(), string);
  return Value::character(character_at(machine.heap(), text, expect_index(index, text.length)));
}

Value string_set(Machine& machine, Value string, Value index, Value character) {
  Heap& heap = machine.heap();
  const Text text = text_of(heap, string);
  const std::uint64_t place = expect_index(index, text.length);
  const char32_t code = expect_character(character);
  set_character(heap, text.wide || is_narrow(code) ? text : widen_string(heap, string), place,
                code);
  return Value::unspecified();
}

template <class Relation, int (*compare)(Heap&, Text, Text) = compare_text>
Value compare_strings(Machine& machine, Value first, Rest others) {
  Heap& heap = machine.heap();
  return holds_in_chain(first, others, [&](Value x, Value y) {
    const Text left = text_of(heap, x);
    const Text right = text_of(heap, y);
    return Relation{}(compare(heap, left, right), 0);
  });
}

// The comparison for `string=?`. Unlike an ordering, it can often answer from the lengths alone.
int differs(Heap& heap, Text left, Text right) { return equal_text(heap, left, right) ? 0 : 1; }

template <class Relation>
constexpr auto compare_folded_strings = compare_strings<Relation, compare_folded>;

template <Case to>
Value string_in_case(Machine& machine, Value string) {
  return convert_case(machine.heap(), text_of(machine.heap(), string), to);
}

Value string_search_forward(Machine& machine, Value pattern, Value string, Optional start) {
  Heap& heap = machine.heap();
  const Text wanted = text_of(heap, pattern);
  const Text text = text_of(heap, string);
  const std::uint64_t first = expect_range(start, Value::absent(), text.length).start;
  const auto found = search_text(heap, wanted, text.from(first));
  return found ? from_size(first + *found) : Value::boolean(false);
}

Value string_copy(Machine& machine, Value string, Optional start, Optional end) {
  return make_string(machine.heap(), expect_text(machine.heap(), string, start, end));
}

// R7RS requires the end, but many programs leave it out.
Value substring(Machine& machine, Value string, Value start, Optional end) {
  return string_copy(machine, string, Optional{start}, end);
}

Value string_append(Machine& machine, Rest strings) {
  return concatenate_strings(machine.heap(), strings);
}

Value string_reverse(Machine& machine, Value string) {
  Heap& heap = machine.heap();
  const Text text = text_of(heap, string);
  const NewString result{heap, text.length, !fits_narrow(heap, text)};
  for (std::uint64_t index = 0; index < text.length; ++index) {
    heap.check_interrupt();
    set_character(heap, result.text, index, character_at(heap, text, text.length - 1 - index));
  }
  return result.value;
}

Value string_copy_into(Machine& machine, Value to, Value at, Value from, Optional start,
                       Optional end) {
  Heap& heap = machine.heap();
  Text target = text_of(heap, to);
  const Text source = expect_text(heap, from, start, end);
  const std::uint64_t place = expect_destination(at, source.length, target.length);
  if (!target.wide && !fits_narrow(heap, source)) target = widen_string(heap, to);
  copy_text(heap, target.from(place), source);
  return Value::unspecified();
}

Value string_fill(Machine& machine, Value string, Value fill, Optional start, Optional end) {
  Heap& heap = machine.heap();
  Text text = text_of(heap, string);
  const char32_t character = expect_character(fill);
  const Range range = expect_range(start, end, text.length);
  if (range.size() != 0 && !is_narrow(character)) text = widen_string(heap, string);
  fill_text(heap, text.slice(range.start, range.end), character);
  return Value::unspecified();
}

Value string_to_list(Machine& machine, Value string, Optional start, Optional end) {
  const Text text = expect_text(machine.heap(), string, start, end);
  return with_element_type(text, [&]<class Element>(Element) {
    return elements_to_list<Element>(machine.heap(), text.address, text.length, character_value);
  });
}

Value list_to_string(Machine& machine, Value list) {
  Heap& heap = machine.heap();
  char32_t all = 0;
  std::uint64_t length = 0;
  for_each_pair(machine, list, [&](Value /*pair*/, Value element) {
    all |= expect_character(element);
    ++length;
  });
  const NewString string{heap, length, !is_narrow(all)};
  with_element_type(string.text, [&]<class Element>(Element) {
    list_to_elements<Element>(heap, list, string.text.address, character_code);
  });
  return string.value;
}

Value string_to_vector(Machine& machine, Value string, Optional start, Optional end) {
  Heap& heap = machine.heap();
  const Text text = expect_text(heap, string, start, end);
  const Value vector = heap.allocate(Header{Kind::vector, text.length});
  with_element_type(text, [&]<class Element>(Element) {
    transform_elements<Element, Value>(heap, payload_address(vector), text.address, text.length,
                                       character_value);
  });
  return vector;
}

Value vector_to_string(Machine& machine, Value vector, Optional start, Optional end) {
  Heap& heap = machine.heap();
  const Range range = expect_part(heap, vector, Kind::vector, start, end);
  const HeapAddress first = field_address(vector, range.start);
  char32_t all = 0;
  for_each_span<const Value>(heap, first, range.size(), [&](auto elements) {
    for (const Value element : elements) all |= expect_character(element);
  });
  const NewString string{heap, range.size(), !is_narrow(all)};
  with_element_type(string.text, [&]<class Element>(Element) {
    transform_elements<Value, Element>(heap, string.text.address, first, range.size(),
                                       character_code);
  });
  return string.value;
}

Value string_to_utf8(Machine& machine, Value string, Optional start, Optional end) {
  return to_utf8_bytevector(machine.heap(), expect_text(machine.heap(), string, start, end));
}

Value utf8_to_string(Machine& machine, Value bytevector, Optional start, Optional end) {
  const Range range = expect_part(machine.heap(), bytevector, Kind::bytevector, start, end);
  return decode_utf8(machine.heap(), bytevector, range.start, range.end);
}

}  // namespace

PrimitiveTable strings_primitives() {
  static constexpr auto table = all_confined(std::array{
      predicate<truth_of<is_string>>("string?", library::base, Effect::none)
          .with(Shortcut::is_string),
      primitive<make_filled_string>("make-string", library::base),
      primitive<string_of_characters>("string", library::base),
      primitive<string_length>("string-length", library::base),
      primitive<string_ref>("string-ref", library::base),
      primitive<string_set>("string-set!", library::base, Effect::mutates),
      predicate<compare_strings<std::equal_to<>, differs>>("string=?", library::base),
      predicate<compare_strings<std::less<>>>("string<?", library::base),
      predicate<compare_strings<std::greater<>>>("string>?", library::base),
      predicate<compare_strings<std::less_equal<>>>("string<=?", library::base),
      predicate<compare_strings<std::greater_equal<>>>("string>=?", library::base),
      primitive<substring>("substring", library::base),
      primitive<string_append>("string-append", library::base),
      primitive<string_copy>("string-copy", library::base),
      primitive<string_copy_into>("string-copy!", library::base, Effect::mutates),
      primitive<string_fill>("string-fill!", library::base, Effect::mutates),
      primitive<string_to_list>("string->list", library::base),
      primitive<list_to_string>("list->string", library::base),
      primitive<string_to_vector>("string->vector", library::base),
      primitive<vector_to_string>("vector->string", library::base),
      primitive<string_to_utf8>("string->utf8", library::base),
      primitive<utf8_to_string>("utf8->string", library::base),

      predicate<compare_folded_strings<std::equal_to<>>>("string-ci=?", library::character),
      predicate<compare_folded_strings<std::less<>>>("string-ci<?", library::character),
      predicate<compare_folded_strings<std::greater<>>>("string-ci>?", library::character),
      predicate<compare_folded_strings<std::less_equal<>>>("string-ci<=?", library::character),
      predicate<compare_folded_strings<std::greater_equal<>>>("string-ci>=?", library::character),
      primitive<string_in_case<Case::upper>>("string-upcase", library::character),
      primitive<string_in_case<Case::lower>>("string-downcase", library::character),
      primitive<string_in_case<Case::folded>>("string-foldcase", library::character),

      primitive<string_search_forward>("string-search-forward", library::extras),
      primitive<string_reverse>("string-reverse", library::extras),
      // The last step of `string-map`, whose errors should bear that name.
      primitive<vector_to_string>("%string-map", library::internal),
  });
  return table;
}

}  // namespace mtvm::vm

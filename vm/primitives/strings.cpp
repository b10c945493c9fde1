// R7RS 6.7, the conversions between strings and other sequences, and searching.

#include <unistr.h>

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <functional>

#include "vm/primitives/arguments.h"
#include "vm/primitives/chains.h"
#include "vm/primitives/sequences.h"

namespace mtvm::vm {
namespace {

// A string that is being made, and its characters.
struct NewString {
  NewString(Heap& heap, std::uint64_t length, bool wide)
      : value(allocate_string(heap, length, wide)), text{payload_address(value), length, wide} {}
  Value value;
  Text text;
};

// Calls `function` with a zero of the type of the text's elements.
template <class Function>
auto with_element_type(Text text, Function function) {
  return text.wide ? function(char32_t{}) : function(std::uint8_t{});
}

constexpr auto character_value = [](char32_t code) { return Value::character(code); };
constexpr auto character_code = [](Value character) { return character.as_character(); };

Value string_predicate(Machine& machine, Value value) {
  return Value::boolean(is_string(machine.heap(), value));
}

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

template <class Relation>
Value compare_strings(Machine& machine, Value first, Rest others) {
  Heap& heap = machine.heap();
  return holds_in_chain(first, others, [&](Value x, Value y) {
    const Text left = text_of(heap, x);
    const Text right = text_of(heap, y);
    if constexpr (std::is_same_v<Relation, std::equal_to<>>) return equal_text(heap, left, right);
    return Relation{}(compare_text(heap, left, right), 0);
  });
}

// UTF-8 sorts as code points do.
template <class Relation>
Value compare_folded_strings(Machine& machine, Value first, Rest others) {
  return holds_in_chain(first, others, [&](Value x, Value y) {
    const std::string left = convert_case(to_utf8(machine.heap(), x), Case::folded);
    return Relation{}(left, convert_case(to_utf8(machine.heap(), y), Case::folded));
  });
}

template <Case to>
Value string_in_case(Machine& machine, Value string) {
  return make_string(machine.heap(), convert_case(to_utf8(machine.heap(), string), to));
}

Value string_copy(Machine& machine, Value string, Optional start, Optional end) {
  return make_string(machine.heap(), expect_text(machine.heap(), string, start, end));
}

// R7RS requires the end, but many programs leave it out.
Value substring(Machine& machine, Value string, Value start, Optional end) {
  return string_copy(machine, string, Optional{start}, end);
}

Value string_append(Machine& machine, Rest strings) {
  Heap& heap = machine.heap();
  std::uint64_t length = 0;
  bool wide = false;
  for (const Value string : strings) {
    const Text text = text_of(heap, string);
    length += text.length;
    wide = wide || (text.wide && !fits_narrow(heap, text));
  }
  const NewString result{heap, length, wide};
  Text rest = result.text;
  for (const Value string : strings) {
    const Text text = text_of(heap, string);
    copy_text(heap, rest, text);
    rest = rest.slice(text.length, rest.length);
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
  copy_text(heap, target.slice(place, target.length), source);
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
  const Range range = expect_range(start, end, expect_object(heap, vector, Kind::vector));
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
  Heap& heap = machine.heap();
  const std::string utf8 = to_utf8(heap, expect_text(heap, string, start, end));
  const Value bytevector = heap.allocate(Header{Kind::bytevector, utf8.size()});
  heap.write_bytes(payload_address(bytevector), std::as_bytes(std::span{utf8}));
  return bytevector;
}

Value utf8_to_string(Machine& machine, Value bytevector, Optional start, Optional end) {
  Heap& heap = machine.heap();
  const Range range = expect_range(start, end, expect_object(heap, bytevector, Kind::bytevector));
  std::string utf8(range.size(), '\0');
  heap.read_bytes(payload_address(bytevector) + range.start,
                  std::as_writable_bytes(std::span{utf8}));
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(utf8.data());
  if (const std::uint8_t* fault = is_ascii(utf8) ? nullptr : u8_check(bytes, utf8.size())) {
    throw ArgumentError(fmt::format("expected UTF-8, got a malformed sequence at index {}",
                                    range.start + (fault - bytes)));
  }
  return make_string(heap, utf8);
}

// Searches blocks that overlap by the pattern's length, so that an early match is found early.
Value string_search_forward(Machine& machine, Value pattern, Value string, Optional start) {
  Heap& heap = machine.heap();
  const std::string wanted = to_utf8(heap, pattern);
  const std::uint64_t overlap = text_of(heap, pattern).length;
  const Text text = text_of(heap, string);
  const std::uint64_t stride = std::max(overlap, sequence_block);
  for (std::uint64_t first = expect_range(start, Value::absent(), text.length).start;
       first + overlap <= text.length; first += stride) {
    const std::string block =
        to_utf8(heap, text.slice(first, std::min(first + stride + overlap, text.length)));
    if (const void* found = memmem(block.data(), block.size(), wanted.data(), wanted.size())) {
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(block.data());
      return from_size(first + u8_mbsnlen(bytes, static_cast<const std::uint8_t*>(found) - bytes));
    }
    heap.check_interrupt();
  }
  return Value::boolean(false);
}

constexpr std::array strings_table{
    primitive<string_predicate>("string?", library::base, Effect::predicate),
    primitive<make_filled_string>("make-string", library::base),
    primitive<string_of_characters>("string", library::base),
    primitive<string_length>("string-length", library::base),
    primitive<string_ref>("string-ref", library::base),
    primitive<string_set>("string-set!", library::base),
    primitive<compare_strings<std::equal_to<>>>("string=?", library::base),
    primitive<compare_strings<std::less<>>>("string<?", library::base),
    primitive<compare_strings<std::greater<>>>("string>?", library::base),
    primitive<compare_strings<std::less_equal<>>>("string<=?", library::base),
    primitive<compare_strings<std::greater_equal<>>>("string>=?", library::base),
    primitive<compare_folded_strings<std::equal_to<>>>("string-ci=?", library::character),
    primitive<compare_folded_strings<std::less<>>>("string-ci<?", library::character),
    primitive<compare_folded_strings<std::greater<>>>("string-ci>?", library::character),
    primitive<compare_folded_strings<std::less_equal<>>>("string-ci<=?", library::character),
    primitive<compare_folded_strings<std::greater_equal<>>>("string-ci>=?", library::character),
    primitive<string_in_case<Case::upper>>("string-upcase", library::character),
    primitive<string_in_case<Case::lower>>("string-downcase", library::character),
    primitive<string_in_case<Case::folded>>("string-foldcase", library::character),
    primitive<substring>("substring", library::base),
    primitive<string_append>("string-append", library::base),
    primitive<string_copy>("string-copy", library::base),
    primitive<string_copy_into>("string-copy!", library::base),
    primitive<string_fill>("string-fill!", library::base),
    primitive<string_to_list>("string->list", library::base),
    primitive<list_to_string>("list->string", library::base),
    primitive<string_to_vector>("string->vector", library::base),
    primitive<vector_to_string>("vector->string", library::base),
    primitive<string_to_utf8>("string->utf8", library::base),
    primitive<utf8_to_string>("utf8->string", library::base),
    primitive<string_search_forward>("string-search-forward", library::extras),
};

}  // namespace

PrimitiveTable strings_primitives() { return strings_table; }

}  // namespace mtvm::vm

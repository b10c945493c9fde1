#pragma once

// Strings. A string is narrow (Latin-1) when it is made from characters that all fit, and otherwise
// wide (UTF-32), so indexing takes constant time. Storing a wide character in a narrow string turns
// it into a reference to a wide copy. Equal strings need not have equal widths.
//
// Throughout this folder, a function that takes a Heap may fault. Each works a block at a time, so
// a string that is larger than local memory needs no copy outside the heap, and checks for Ctrl-C
// between blocks.

#include <cstdint>
#include <optional>

#include "vm/spaces/heap.h"

namespace mtvm::vm {

inline constexpr char32_t narrow_end = 0x100;
constexpr bool is_narrow(char32_t character) { return character < narrow_end; }

// A run of characters in a string. Good until the next collection, or until the string is widened.
struct Text {
  HeapAddress address;
  std::uint64_t length : 56;  // So that a Text is passed in two registers.
  bool wide;

  [[nodiscard]] constexpr std::uint64_t bytes() const { return wide ? length * 4 : length; }
  [[nodiscard]] constexpr HeapAddress address_of(std::uint64_t index) const {
    return address + (wide ? index * 4 : index);
  }
  [[nodiscard]] constexpr Text slice(std::uint64_t start, std::uint64_t end) const {
    return {address_of(start), end - start, wide};
  }
  [[nodiscard]] constexpr Text from(std::uint64_t start) const { return slice(start, length); }
};

// Calls `function` with a zero of the type of the text's elements.
template <class Function>
auto with_element_type(Text text, Function function) {
  return text.wide ? function(char32_t{}) : function(std::uint8_t{});
}

// Part of a bytevector, with a character for each byte.
constexpr Text bytes_as_text(Value bytevector, std::uint64_t start, std::uint64_t end) {
  return {payload_address(bytevector) + start, end - start, false};
}

constexpr bool is_string(Header header) {
  return header.kind() >= Kind::narrow_string && header.kind() <= Kind::widened_string;
}
inline bool is_string(Heap& heap, Value value) {
  return value.is_object() && is_string(heap.header(value));
}

// The slow path of `text_of`, for every value that is not a narrow string.
Text text_of_wide(Heap& heap, Value string);
// The whole of a string. Throws ArgumentError if it is not one.
inline Text text_of(Heap& heap, Value string) {
  if (string.is_object()) {
    const Header header = heap.header(string);
    if (header.is(Kind::narrow_string)) return {payload_address(string), header.length(), false};
  }
  return text_of_wide(heap, string);
}
// Makes the string able to hold any character, and returns the whole of it.
Text widen_string(Heap& heap, Value string);

inline char32_t character_at(Heap& heap, Text text, std::uint64_t index) {
  return text.wide ? heap.read_span<char32_t>(text.address_of(index), 1)[0]
                   : heap.read_span<std::uint8_t>(text.address_of(index), 1)[0];
}
// The text must be wide unless the character is narrow.
inline void set_character(Heap& heap, Text text, std::uint64_t index, char32_t character) {
  if (text.wide) {
    heap.write_span<char32_t>(text.address_of(index), 1)[0] = character;
  } else {
    heap.write_span<std::uint8_t>(text.address_of(index), 1)[0] =
        static_cast<std::uint8_t>(character);
  }
}

// The bitwise or of the characters. It is below a power of two exactly when they all are.
template <class Element>
char32_t combined_bits(std::span<const Element> characters) {
  Element all = 0;
  for (const Element character : characters) all |= character;
  return all;
}
// Whether every character is below the limit, which must be a power of two.
bool all_below(Heap& heap, Text text, char32_t limit);
inline bool fits_narrow(Heap& heap, Text text) {
  return !text.wide || all_below(heap, text, narrow_end);
}

// Copies `from` to the start of `to`, which must be wide unless `from` fits. They may overlap.
void copy_text(Heap& heap, Text to, Text from);
// The text must be wide unless the character is narrow.
void fill_text(Heap& heap, Text text, char32_t character);

// A string whose maker has yet to write its characters.
struct NewString {
  NewString(Heap& heap, std::uint64_t length, bool wide)
      : value(heap.allocate(Header{wide ? Kind::wide_string : Kind::narrow_string, length})),
        text{payload_address(value), length, wide} {}
  Value value;
  Text text;
};

Value make_string(Heap& heap, Text text);

template <class Strings>
Value concatenate_strings(Heap& heap, const Strings& strings) {
  std::uint64_t length = 0;
  bool wide = false;
  for (const Value string : strings) {
    const Text text = text_of(heap, string);
    length += text.length;
    wide = wide || !fits_narrow(heap, text);
  }
  const NewString result{heap, length, wide};
  Text rest = result.text;
  for (const Value string : strings) {
    const Text text = text_of(heap, string);
    copy_text(heap, rest, text);
    rest = rest.from(text.length);
  }
  return result.value;
}

// By code point: negative, zero or positive.
int compare_text(Heap& heap, Text left, Text right);
inline bool equal_text(Heap& heap, Text left, Text right) {
  return left.length == right.length && compare_text(heap, left, right) == 0;
}
// The same for equal texts, whatever their widths and wherever their pages end.
std::uint64_t hash_text(Heap& heap, Text text);

// The index in `text` of the first match. The time is in proportion to that index plus the
// pattern's length.
std::optional<std::uint64_t> search_text(Heap& heap, Text pattern, Text text);

}  // namespace mtvm::vm

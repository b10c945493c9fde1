#pragma once

// Strings. A string is narrow (Latin-1) when it is made from characters that all fit, and otherwise
// wide (UTF-32), so indexing takes constant time. Storing a wide character in a narrow string turns
// it into a reference to a wide copy. Equal strings need not have equal widths.
//
// Everything here that takes a Heap may fault.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vm/spaces/heap.h"

namespace mtvm::vm {

constexpr bool is_narrow(char32_t character) { return character <= 0xFF; }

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
};

constexpr bool is_string(Header header) {
  return header.kind() >= Kind::narrow_string && header.kind() <= Kind::widened_string;
}
inline bool is_string(Heap& heap, Value value) {
  return value.is_object() && is_string(heap.header(value));
}

// `text_of`, for all but narrow strings.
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

// Calls `visit` with each page's part of the text, as a span of const std::uint8_t or of const
// char32_t. Touching the heap in `visit` invalidates that span.
template <class Visit>
void for_each_run(Heap& heap, Text text, Visit visit) {
  while (text.length != 0) {
    const auto visited = [&](auto run) {
      visit(run);
      text = text.slice(run.size(), text.length);
    };
    if (text.wide) {
      visited(heap.read_span<char32_t>(text.address, text.length));
    } else {
      visited(heap.read_span<std::uint8_t>(text.address, text.length));
    }
  }
}

// The caller writes the characters.
inline Value allocate_string(Heap& heap, std::uint64_t length, bool wide) {
  return heap.allocate(Header{wide ? Kind::wide_string : Kind::narrow_string, length});
}
// Each malformed sequence becomes U+FFFD.
Value make_string(Heap& heap, std::string_view utf8);
Value make_string(Heap& heap, std::u32string_view characters);
Value make_string(Heap& heap, Text text);

// Whether every character is narrow.
bool fits_narrow(Heap& heap, Text text);
// Copies `from` to the start of `to`, which must be wide unless `from` fits. They may overlap.
void copy_text(Heap& heap, Text to, Text from);
template <class Strings>
Value concatenate_strings(Heap& heap, const Strings& strings) {
  std::uint64_t length = 0;
  bool wide = false;
  for (const Value string : strings) {
    const Text text = text_of(heap, string);
    length += text.length;
    wide = wide || (text.wide && !fits_narrow(heap, text));
  }
  const Value result = allocate_string(heap, length, wide);
  Text rest{payload_address(result), length, wide};
  for (const Value string : strings) {
    const Text text = text_of(heap, string);
    copy_text(heap, rest, text);
    rest = rest.slice(text.length, rest.length);
  }
  return result;
}
// The text must be wide unless the character is narrow.
void fill_text(Heap& heap, Text text, char32_t character);

bool is_ascii(std::string_view bytes);
std::uint64_t utf8_size(Heap& heap, Text text);
void append_utf8(std::string& utf8, char32_t character);
void append_utf8(std::string& utf8, Heap& heap, Text text);
std::string to_utf8(Heap& heap, Text text);
inline std::string to_utf8(Heap& heap, Value string) {
  return to_utf8(heap, text_of(heap, string));
}

// By code point: negative, zero or positive.
int compare_text(Heap& heap, Text left, Text right);
inline bool equal_text(Heap& heap, Text left, Text right) {
  return left.length == right.length && compare_text(heap, left, right) == 0;
}
// The same for equal texts, whatever their widths and wherever their pages end.
std::uint64_t hash_text(Heap& heap, Text text);

// Unicode's case mappings: the full ones for text, and the simple ones for a character.
enum class Case : std::uint8_t { upper, lower, folded };
std::string convert_case(std::string utf8, Case to);
char32_t convert_case_beyond_ascii(char32_t character, Case to);
constexpr char32_t convert_ascii_case(char32_t character, Case to) {
  const char32_t first_changed = to == Case::upper ? U'a' : U'A';
  return character - first_changed < 26 ? character ^ 0x20 : character;
}
inline char32_t convert_case(char32_t character, Case to) {
  return character < 0x80 ? convert_ascii_case(character, to)
                          : convert_case_beyond_ascii(character, to);
}
// What `#!fold-case` does.
inline std::string fold_case(std::string_view utf8) {
  return convert_case(std::string{utf8}, Case::folded);
}

// Whether a character has this code: not a surrogate, and not past U+10FFFF.
constexpr bool is_scalar_value(std::int64_t code) {
  return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}
// The names that follow `#\`, such as "space". Empty if the character has none.
std::string_view character_name(char32_t character);
std::optional<char32_t> named_character(std::string_view name);

}  // namespace mtvm::vm

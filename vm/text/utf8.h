#pragma once

// Conversions between Scheme's strings and UTF-8, which is the form of all other text: names, ports
// and messages.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "vm/text/text.h"

namespace mtvm::vm {

inline constexpr std::size_t longest_utf8_sequence = 4;

constexpr bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }
// The bytes as libunistring wants them.
inline const std::uint8_t* utf8_units(std::string_view utf8) {
  return reinterpret_cast<const std::uint8_t*>(utf8.data());
}

// How many bytes at the start are ASCII.
std::size_t ascii_prefix(std::string_view bytes);
inline bool is_ascii(std::string_view bytes) { return ascii_prefix(bytes) == bytes.size(); }
// For a block taken from a longer text, drops the last character, which the block's end may have
// split. The block must be longer than the longest sequence.
std::string_view without_last_sequence(std::string_view block);

void append_utf8(std::string& utf8, char32_t character);
// Moves some characters from the front of `text` to `room`, and returns how many bytes they took.
// It moves at least one if there is room for the longest sequence.
std::size_t encode_utf8(Heap& heap, Text& text, std::span<char> room);
// These two copy the whole text to ordinary memory, so the caller must know that it is short.
std::string to_utf8(Heap& heap, Text text);
inline std::string to_utf8(Heap& heap, Value string) {
  return to_utf8(heap, text_of(heap, string));
}
// Copies a string that names a file or an environment variable. One that is longer than Linux
// allows for either is cut short, to bound the copy, but stays long enough for Linux to refuse it.
std::string to_system_name(Heap& heap, Value string);
Value to_utf8_bytevector(Heap& heap, Text text);

// In these two, each malformed sequence becomes U+FFFD. The first takes a character from the front.
char32_t take_utf8(std::string_view& utf8);
Value make_string(Heap& heap, std::string_view utf8);
// A string from part of a bytevector. Throws ArgumentError, with the index, if that is malformed.
Value decode_utf8(Heap& heap, Value bytevector, std::uint64_t start, std::uint64_t end);

}  // namespace mtvm::vm

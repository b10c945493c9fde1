#pragma once

// Which characters there are, and how Scheme spells them.

#include <cstdint>
#include <optional>
#include <string_view>

namespace mtvm::vm {

inline constexpr char32_t ascii_end = 0x80;

// Whether a character has this code: not a surrogate, and not past U+10FFFF.
constexpr bool is_scalar_value(std::int64_t code) {
  return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

// The names that follow `#\`, such as "space".
std::optional<std::string_view> character_name(char32_t character);
std::optional<char32_t> named_character(std::string_view name);

// The letters that follow a backslash in a string or a |symbol|, such as `n` for a newline.
std::optional<char> escape_letter(char32_t character);
std::optional<char> escaped_character(char32_t letter);

}  // namespace mtvm::vm

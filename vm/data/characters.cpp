// The names and cases of characters; see vm/data/text.h.

#include <unicase.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

#include "vm/data/text.h"

namespace mtvm::vm {
namespace {

struct CharacterName {
  std::string_view name;
  char32_t character;
};

// R7RS's names, then those that other Schemes read.
constexpr auto character_names = std::to_array<CharacterName>({
    {"alarm", 0x07},
    {"backspace", 0x08},
    {"delete", 0x7F},
    {"escape", 0x1B},
    {"newline", 0x0A},
    {"null", 0x00},
    {"return", 0x0D},
    {"space", 0x20},
    {"tab", 0x09},
    {"altmode", 0x1B},
    {"esc", 0x1B},
    {"linefeed", 0x0A},
    {"nul", 0x00},
    {"page", 0x0C},
    {"rubout", 0x7F},
});
constexpr std::size_t standard_name_count = 9;

}  // namespace

std::string_view character_name(char32_t character) {
  const auto names = std::span{character_names}.first(standard_name_count);
  const auto found = std::ranges::find(names, character, &CharacterName::character);
  return found == names.end() ? std::string_view{} : found->name;
}

std::optional<char32_t> named_character(std::string_view name) {
  const auto* found = std::ranges::find(character_names, name, &CharacterName::name);
  return found == character_names.end() ? std::nullopt : std::optional{found->character};
}

std::string convert_case(std::string utf8, Case to) {
  if (is_ascii(utf8)) {
    for (char& letter : utf8) letter = static_cast<char>(convert_ascii_case(letter, to));
    return utf8;
  }
  const auto convert = to == Case::upper   ? u8_toupper
                       : to == Case::lower ? u8_tolower
                                           : u8_casefold;
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> converted{
      convert(reinterpret_cast<const std::uint8_t*>(utf8.data()), utf8.size(), nullptr, nullptr,
              nullptr, &size),
      std::free};
  if (!converted) throw std::bad_alloc{};
  return {reinterpret_cast<const char*>(converted.get()), size};
}

char32_t convert_case_beyond_ascii(char32_t character, Case to) {
  if (to != Case::folded) return to == Case::upper ? uc_toupper(character) : uc_tolower(character);
  // libunistring has only the full folding. Where that gives several characters, the simple one is
  // the lower case, but for the dotted capital I, which only Turkic languages fold.
  const std::uint32_t code = character;
  std::array<std::uint32_t, 8> folded{};
  std::size_t size = folded.size();
  u32_casefold(&code, 1, nullptr, nullptr, folded.data(), &size);
  return size == 1 ? folded[0] : character == U'\u0130' ? character : uc_tolower(character);
}

}  // namespace mtvm::vm

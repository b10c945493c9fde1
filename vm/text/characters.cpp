#include "vm/text/characters.h"

#include <algorithm>
#include <array>
#include <span>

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

constexpr std::string_view escape_letters = "abtnr\"\\|";
constexpr std::string_view escaped_characters = "\a\b\t\n\r\"\\|";

std::optional<char> counterpart(char32_t character, std::string_view from, std::string_view to) {
  if (character >= ascii_end) return std::nullopt;
  const std::size_t index = from.find(static_cast<char>(character));
  return index == std::string_view::npos ? std::nullopt : std::optional{to[index]};
}

}  // namespace

std::optional<std::string_view> character_name(char32_t character) {
  const auto names = std::span{character_names}.first(standard_name_count);
  const auto found = std::ranges::find(names, character, &CharacterName::character);
  return found == names.end() ? std::nullopt : std::optional{found->name};
}

std::optional<char32_t> named_character(std::string_view name) {
  const auto* found = std::ranges::find(character_names, name, &CharacterName::name);
  return found == character_names.end() ? std::nullopt : std::optional{found->character};
}

std::optional<char> escape_letter(char32_t character) {
  return counterpart(character, escaped_characters, escape_letters);
}

std::optional<char> escaped_character(char32_t letter) {
  return counterpart(letter, escape_letters, escaped_characters);
}

}  // namespace mtvm::vm

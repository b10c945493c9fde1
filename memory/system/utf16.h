#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace mtvm::memory {

// In UTF-8.
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Turns UTF-16, as Windows tools save text, into UTF-8.
class Utf16Decoder {
 public:
  // For a text that starts with UTF-16's byte order mark, which becomes UTF-8's.
  static std::optional<Utf16Decoder> for_text(std::string_view start);

  // Takes the text in parts of any size, and then an empty one. What is malformed becomes a byte
  // that is not UTF-8, so that whoever reads that far reports it.
  std::string decode(std::string_view part);

 private:
  explicit Utf16Decoder(std::endian order) : order_(order) {}

  std::endian order_;
  std::string unfinished_;  // The start of a character.
};

}  // namespace mtvm::memory

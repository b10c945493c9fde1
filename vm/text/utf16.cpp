#include "vm/text/utf16.h"

#include <unistr.h>

#include <cstdint>
#include <vector>

#include "vm/text/utf8.h"

namespace mtvm::vm {

std::optional<Utf16Decoder> Utf16Decoder::for_text(std::string_view start) {
  if (start.starts_with("\xFF\xFE")) return Utf16Decoder{std::endian::little};
  if (start.starts_with("\xFE\xFF")) return Utf16Decoder{std::endian::big};
  return std::nullopt;
}

std::string Utf16Decoder::decode(std::string_view part) {
  constexpr int incomplete = -2;
  constexpr char malformed = '\xFF';
  unfinished_ += part;
  const std::uint8_t* bytes = utf8_units(unfinished_);
  const std::size_t high = order_ == std::endian::little ? 1 : 0;
  std::vector<std::uint16_t> units(unfinished_.size() / 2);
  for (std::size_t index = 0; index < units.size(); ++index) {
    units[index] = bytes[2 * index + high] << 8 | bytes[2 * index + 1 - high];
  }

  std::string utf8;
  std::size_t next = 0;
  while (next < units.size()) {
    ucs4_t code = 0;
    const int length = u16_mbtoucr(&code, &units[next], units.size() - next);
    if (length == incomplete) break;
    length > 0 ? append_utf8(utf8, code) : utf8.push_back(malformed);
    next += length > 0 ? length : 1;
  }
  unfinished_.erase(0, 2 * next);
  if (part.empty() && !unfinished_.empty()) {
    unfinished_.clear();
    utf8 += malformed;
  }
  return utf8;
}

}  // namespace mtvm::vm

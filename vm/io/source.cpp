#include "vm/io/source.h"

#include <fmt/core.h>
#include <unistr.h>

#include <cstring>

#include "vm/error.h"

namespace mtvm::vm {

std::size_t ascii_prefix(std::string_view bytes) {
  std::size_t size = 0;
  for (std::uint64_t word = 0; size + sizeof word <= bytes.size(); size += sizeof word) {
    std::memcpy(&word, &bytes[size], sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (size < bytes.size() && static_cast<unsigned char>(bytes[size]) < 0x80) ++size;
  return size;
}

Source::Decoded Source::decode() {
  constexpr int incomplete = -2;
  ucs4_t code = 0;
  int bytes = 0;
  do {
    bytes = u8_mbtoucr(&code, reinterpret_cast<const std::uint8_t*>(next_), buffered().size());
  } while (bytes == incomplete && refill());
  if (bytes > 0) return {static_cast<std::int32_t>(code), bytes};
  const auto malformed = static_cast<unsigned char>(*next_++);
  throw Error(fmt::format("{} is not UTF-8 text: it has a stray byte #x{:02X}", name(), malformed),
              {}, ErrorKind::read);
}

}  // namespace mtvm::vm

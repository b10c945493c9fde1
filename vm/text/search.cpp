#include "vm/text/search.h"

#include <unistr.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "vm/text/utf8.h"

namespace mtvm::vm {

// Searches blocks that overlap by the pattern's length.
std::optional<std::uint64_t> search_text(Heap& heap, Text pattern, Text text) {
  const std::string wanted = to_utf8(heap, pattern);
  const std::uint64_t overlap = pattern.length;
  const std::uint64_t stride = std::max<std::uint64_t>(overlap, 256);
  for (std::uint64_t first = 0; first + overlap <= text.length; first += stride) {
    const std::string block =
        to_utf8(heap, text.slice(first, std::min(first + stride + overlap, text.length)));
    if (const void* found = memmem(block.data(), block.size(), wanted.data(), wanted.size())) {
      return first + u8_mbsnlen(utf8_units(block), static_cast<const char*>(found) - block.data());
    }
    heap.check_interrupt();
  }
  return std::nullopt;
}

}  // namespace mtvm::vm

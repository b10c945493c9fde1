#pragma once

#include <bit>
#include <cstdint>

namespace mtvm::vm {

// How many of the cells, in whole groups from the first, surely hold no pointer. Large vectors of
// numbers are scanned several times as fast for it.
template <class Word>
std::uint64_t skip_immediates(const Word* cells, std::uint64_t count) {
  constexpr std::uint64_t group = 8;
  std::uint64_t skipped = 0;
  for (; skipped + group <= count; skipped += group) {
    std::uint64_t any = 0;
#pragma GCC unroll 8
    for (std::uint64_t index = 0; index < group; ++index)
      any |= std::bit_cast<std::uint64_t>(cells[skipped + index]);
    if ((any & 1) != 0) break;
  }
  return skipped;
}

}  // namespace mtvm::vm

#include "vm/numbers/number.h"

#include <xxhash.h>

#include "vm/numbers/representation.h"
#include "vm/spaces/spans.h"

namespace mtvm::vm {

Value make_integer(Heap& heap, std::int64_t number) {
  return numbers::make_wide_integer(heap, number);
}

bool are_same_number(Heap& heap, Value left, Value right) {
  const Header header = heap.header(left);
  if (!is_number(header) || heap.header(right).cell() != header.cell()) return false;
  if (header.layout().traced == Traced::none) {
    return for_each_span_pair<std::uint64_t, const std::uint64_t>(
        heap, payload_address(left), payload_address(right), header.length(),
        [](auto x, auto y) { return std::equal(x.begin(), x.end(), y.begin()); });
  }
  const auto same_part = [&](std::uint64_t index) {
    const Value part = heap.field(left, index);
    const Value other = heap.field(right, index);
    return part == other ||
           (part.is_object() && other.is_object() && are_same_number(heap, part, other));
  };
  return same_part(0) && same_part(1);
}

std::uint64_t hash_number(Heap& heap, Value number) {
  const auto mix = [](std::uint64_t hash, std::uint64_t word) {
    return XXH3_64bits_withSeed(&word, sizeof word, hash);
  };
  if (!number.is_object()) return mix(0, number.bits());
  const Header header = heap.header(number);
  const bool has_parts = header.layout().traced == Traced::all;
  std::uint64_t hash = header.cell().bits();
  for (std::uint64_t index = 0; index < header.length(); ++index) {
    const Value cell = heap.field(number, index);
    hash = mix(hash, has_parts ? hash_number(heap, cell) : cell.bits());
  }
  return hash;
}

}  // namespace mtvm::vm

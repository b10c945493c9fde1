#include "vm/spaces/heap/remembered_set.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace mtvm::vm {

void RememberedSet::clear() {
  ranges_.clear();
  if (ranges_.capacity() > first_merge) ranges_.shrink_to_fit();
  merge_at_ = first_merge;
}

void RememberedSet::sort() {
  if (std::ranges::is_sorted(ranges_, {}, &CellRange::first)) return;
  // A radix sort does not pay for a few ranges, and would double the memory that very many take.
  constexpr std::size_t few = 128;
  if (ranges_.size() <= few || ranges_.size() > first_merge) {
    std::ranges::sort(ranges_, {}, &CellRange::first);
  } else {
    radix_sort();
  }
}

// Sorts by each digit in turn, from the lowest, and passes over bits that all addresses share.
void RememberedSet::radix_sort() {
  constexpr std::uint64_t digit_mask = (1 << 10) - 1;
  const auto address = [](CellRange range) { return static_cast<std::uint64_t>(range.first); };
  std::uint64_t differing = 0;
  for (const CellRange range : ranges_) differing |= address(range) ^ address(ranges_.front());

  scratch_.resize(ranges_.size());
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    const auto digit = [&](CellRange range) { return address(range) >> shift & digit_mask; };
    std::array<std::uint32_t, digit_mask + 1> places{};
    for (const CellRange range : ranges_) ++places[digit(range)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::uint32_t{0});
    for (const CellRange range : ranges_) scratch_[places[digit(range)]++] = range;
    ranges_.swap(scratch_);
    differing &= ~(digit_mask << shift);
  }
}

void RememberedSet::merge() {
  sort();
  auto last = ranges_.begin();
  for (const CellRange& range : ranges_) {
    if (range.first > last->end()) {
      *++last = range;
    } else if (range.end() > last->end()) {
      last->count =
          (static_cast<std::uint64_t>(range.end()) - static_cast<std::uint64_t>(last->first)) /
          cell_size;
    }
  }
  ranges_.erase(last + 1, ranges_.end());
  merge_at_ = std::max(first_merge, 2 * ranges_.size());
}

}  // namespace mtvm::vm

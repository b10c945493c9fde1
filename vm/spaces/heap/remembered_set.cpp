#include "vm/spaces/heap/remembered_set.h"

#include <algorithm>

namespace mtvm::vm {

void RememberedSet::clear() {
  ranges_.clear();
  if (ranges_.capacity() > first_merge) ranges_.shrink_to_fit();
  merge_at_ = first_merge;
}

void RememberedSet::merge() {
  std::ranges::sort(ranges_, {}, &CellRange::first);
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

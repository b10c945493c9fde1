#include "policies/stack_lru.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace mtvm::policies {
namespace {

std::uint64_t pages_between(PageId one, PageId other) {
  return number(std::max(one, other)) - number(std::min(one, other));
}

// The entry on the same side (least or greatest) of the parent node.
std::size_t entry_above(std::size_t position) { return (position / 2 - 1) / 2 * 2 + position % 2; }

}  // namespace

template <class Before>
void StackLru::sift_up(std::size_t position, Before before) {
  while (position >= 2 && before(heap_[position].page, heap_[entry_above(position)].page)) {
    std::swap(heap_[position], heap_[entry_above(position)]);
    position = entry_above(position);
  }
}

template <class Before>
FrameId StackLru::remove(std::size_t position, Before before) {
  const FrameId victim = heap_[position].frame;
  heap_[position] = heap_.back();
  heap_.pop_back();
  const std::size_t size = heap_.size();
  const std::size_t side = position;
  while (position < size) {
    const std::size_t partner = position ^ 1U;
    if (partner < size && before(heap_[partner].page, heap_[position].page)) {
      std::swap(heap_[partner], heap_[position]);
    }
    const std::size_t left_node = position / 2 * 4 + 2;
    if (left_node >= size) break;
    // A last node with one entry has it on both sides.
    std::size_t child = std::min(left_node + side, size - 1);
    const std::size_t right = std::min(left_node + 2 + side, size - 1);
    if (before(heap_[right].page, heap_[child].page)) child = right;
    if (!before(heap_[child].page, heap_[position].page)) break;
    std::swap(heap_[child], heap_[position]);
    position = child;
  }
  return victim;
}

void StackLru::admit(PageId page, FrameId frame) {
  last_fault_ = page;
  const std::size_t position = heap_.size();
  heap_.push_back({page, frame});
  if (position == 0) return;
  const bool alone = position % 2 == 0;
  const std::size_t least = alone ? entry_above(position) : position - 1;
  const std::size_t greatest = alone ? least + 1 : position;
  if (page < heap_[least].page) {
    std::swap(heap_[position], heap_[least]);
    sift_up(least, std::less{});
  } else if (page >= heap_[greatest].page) {
    std::swap(heap_[position], heap_[greatest]);
    sift_up(greatest, std::greater{});
  }
}

FrameId StackLru::evict(std::optional<PageId> incoming) {
  const PageId centre = incoming.value_or(last_fault_);
  if (heap_.size() == 1 ||
      pages_between(heap_[0].page, centre) >= pages_between(heap_[1].page, centre)) {
    return remove(0, std::less{});
  }
  return remove(1, std::greater{});
}

std::vector<FrameId> StackLru::resident() const {
  std::vector<Entry> entries = heap_;
  std::ranges::sort(entries, {}, [this](const Entry& entry) {
    return std::pair{~pages_between(entry.page, last_fault_), entry.page};
  });
  std::vector<FrameId> frames(entries.size());
  std::ranges::transform(entries, frames.begin(), &Entry::frame);
  return frames;
}

}  // namespace mtvm::policies

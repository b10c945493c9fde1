#include "memory/trace/page_numbering.h"

#include <algorithm>
#include <array>
#include <utility>

#include "memory/trace/trace.h"
#include "policies/scatter.h"

namespace mtvm::memory::trace {

PageNumbering::Slot& PageNumbering::probe(PageId page) {
  std::size_t index = policies::scatter(page) >> shift_;
  while (slots_[index].page != page && slots_[index].number != vacant) {
    index = (index + 1) & (~std::uint64_t{0} >> shift_);
  }
  return slots_[index];
}

std::uint32_t PageNumbering::number_of(PageId page) {
  Slot& slot = probe(page);
  if (slot.number != vacant) {
    return slot.number;
  }
  if (size_ == vacant) {
    throw TraceError("a trace can have at most 4294967295 different pages");
  }
  slot = {page, static_cast<std::uint32_t>(size_++)};
  if (2 * size_ > slots_.size()) {
    grow();
  }
  return static_cast<std::uint32_t>(size_ - 1);
}

// Most pages sit in their home slot. Trying that for a whole group without a branch lets the cache
// misses overlap, and leaves few mispredictions for the second loop.
void PageNumbering::number_all(std::span<const PageId> pages, std::uint32_t* numbers) {
  constexpr std::size_t group_size = 512;
  std::array<std::uint32_t, group_size> displaced;
  for (std::size_t begin = 0; begin < pages.size(); begin += group_size) {
    const std::size_t end = std::min(begin + group_size, pages.size());
    const Slot* const slots = slots_.data();
    const unsigned shift = shift_;
    std::size_t count = 0;
    for (std::size_t index = begin; index < end; ++index) {
      const Slot slot = slots[policies::scatter(pages[index]) >> shift];
      numbers[index] = slot.number;
      displaced[count] = index;
      count += static_cast<unsigned>(slot.page != pages[index]) |
               static_cast<unsigned>(slot.number == vacant);
    }
    for (const std::uint32_t index : std::span(displaced).first(count)) {
      numbers[index] = number_of(pages[index]);
    }
  }
}

void PageNumbering::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  --shift_;
  for (const Slot& slot : old) {
    if (slot.number != vacant) {
      probe(slot.page) = slot;
    }
  }
}

}  // namespace mtvm::memory::trace

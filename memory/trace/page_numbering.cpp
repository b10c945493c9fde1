#include "memory/trace/page_numbering.h"

#include <xxhash.h>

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
  if (slot.number != vacant) return slot.number;
  if (size_ == vacant) throw TraceError("a trace can have at most 4294967295 different pages");
  slot = {page, static_cast<std::uint32_t>(size_++)};
  if (2 * size_ > slots_.size()) grow();
  return static_cast<std::uint32_t>(size_ - 1);
}

// Most pages are in the first slot that is probed for them. So a whole group is first looked up in
// those slots, without a branch, and only the pages that were not there take the general path,
// whose branches are hard to predict.
void PageNumbering::number_all(std::span<const PageId> pages, std::uint32_t* numbers) {
  constexpr std::size_t group_size = 1024;
  constexpr std::size_t ahead = 48;
  std::array<const Slot*, group_size + ahead> homes;
  std::array<std::uint32_t, group_size> displaced;
  for (; !pages.empty(); numbers += group_size) {
    const std::span group = pages.first(std::min(group_size, pages.size()));
    pages = pages.subspan(group.size());
    const Slot* const slots = slots_.data();
    const unsigned shift = shift_;
    for (std::size_t index = 0; index < group.size(); ++index) {
      homes[index] = &slots[policies::scatter(group[index]) >> shift];
    }
    std::fill_n(homes.begin() + group.size(), ahead, slots);
    std::size_t count = 0;
    for (std::size_t index = 0; index < group.size(); ++index) {
      __builtin_prefetch(homes[index + ahead]);
      const Slot slot = *homes[index];
      numbers[index] = slot.number;
      displaced[count] = index;
      count += static_cast<unsigned>(slot.page != group[index]) |
               static_cast<unsigned>(slot.number == vacant);
    }
    for (const std::uint32_t index : std::span(displaced).first(count)) {
      numbers[index] = number_of(group[index]);
    }
  }
}

void PageNumbering::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  --shift_;
  for (const Slot& slot : old) {
    if (slot.number != vacant) probe(slot.page) = slot;
  }
}

// A text whose hash another one has taken tries again with the next seed.
std::uint32_t TextNumbering::number_of(std::string_view text) {
  for (std::uint64_t seed = 0;; ++seed) {
    const std::size_t known = size();
    const std::uint32_t number =
        hashes_.number_of(PageId{XXH3_64bits_withSeed(text.data(), text.size(), seed)});
    if (number == known) starts_.push_back(texts_.append(text).size());
    if (text_of(number) == text) return number;
  }
}

}  // namespace mtvm::memory::trace

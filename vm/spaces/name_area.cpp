#include "vm/spaces/name_area.h"

#include <algorithm>
#include <utility>

#include "memory/check.h"
#include "memory/page_runs.h"
#include "vm/spaces/symbol_space.h"

namespace mtvm::vm {
namespace {

std::uint64_t item_size(std::uint64_t head) {
  return round_up_to(granule_size, cell_size + static_cast<std::uint32_t>(head));
}

}  // namespace

std::uint64_t NameArea::add(std::uint64_t head) {
  const std::uint64_t size = item_size(head);
  if (size > end_ - next_) open_hole(size);
  space_.write_word(next_, head);
  used_bytes_ += size;
  space_.pager().counters().allocations += size / cell_size;
  return std::exchange(next_, next_ + size);
}

// Goes on in the smallest hole that is large enough, or else in new pages.
void NameArea::open_hole(std::uint64_t size) {
  add_hole(std::exchange(next_, end_), end_);
  if (const auto list = holes_.lower_bound(size); list != holes_.end()) {
    const auto [hole_size, hole] = *list;
    list->second = space_.read_word(hole);
    if (list->second == 0) holes_.erase(list);
    next_ = hole;
    end_ = hole + hole_size;
    return;
  }
  const unsigned shift = space_.pager().page_shift();
  next_ = static_cast<std::uint64_t>(space_.take_pages(size));
  end_ = next_ + round_up_to(space_.pager().page_size(), size);
  page_end_ = std::max(page_end_, end_ >> shift);
  pages_.grow(page_end_);
  pages_.set(next_ >> shift, end_ >> shift);
}

void NameArea::add_hole(std::uint64_t begin, std::uint64_t end) {
  if (begin != end) space_.write_word(begin, std::exchange(holes_[end - begin], begin));
}

void NameArea::free_range(std::uint64_t begin, std::uint64_t end) {
  memory::Pager& pager = space_.pager();
  if (poisons_) memory::fill_cells(pager, begin, (end - begin) / cell_size, poison);
  const std::uint64_t whole_begin = round_up_to(pager.page_size(), begin);
  const std::uint64_t whole_end = end & ~std::uint64_t{pager.page_size() - 1};
  if (whole_begin >= whole_end) return add_hole(begin, end);
  add_hole(begin, whole_begin);
  pages_.clear(whole_begin >> pager.page_shift(), whole_end >> pager.page_shift());
  space_.free_pages(static_cast<SymbolAddress>(whole_begin), whole_end - whole_begin);
  add_hole(whole_end, end);
}

void NameArea::sweep(const Bits& live, const std::function<void(std::uint64_t)>& visit) {
  const unsigned shift = space_.pager().page_shift();
  holes_.clear();
  next_ = end_ = used_bytes_ = 0;
  for (std::uint64_t page = 0; (page = pages_.find(true, page, page_end_)) < page_end_;) {
    std::uint64_t address = page << shift;
    page = pages_.find(false, page, page_end_);
    for (const std::uint64_t end = page << shift; address < end;) {
      std::uint64_t item = address;
      if (!live.test(item / granule_size)) {
        item = live.find(true, address / granule_size, end / granule_size) * granule_size;
        free_range(address, item);
        if (item == end) break;
      }
      address = item + item_size(space_.read_word(item));
      MTVM_VERIFY(address <= end, "a symbol or record type that is reachable was never freed");
      used_bytes_ += address - item;
      if (visit) visit(item);
    }
  }
}

}  // namespace mtvm::vm

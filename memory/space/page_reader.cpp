#include "memory/space/page_reader.h"

#include <algorithm>
#include <bit>

namespace mtvm::memory {

PageReader::PageReader(PagedSpace& space, std::uint64_t buffer_bytes, PageRange ahead,
                       MemoryLoan* loan)
    : space_(space),
      ahead_(ahead),
      buffer_pages_(std::bit_floor(std::max<std::uint64_t>(1, buffer_bytes >> space.page_shift()))),
      loan_(loan) {}

std::uint64_t PageReader::batch_pages() const {
  constexpr std::uint64_t batch_bytes = std::uint64_t{256} << 10;
  return std::max<std::uint64_t>(1, batch_bytes >> space_.page_shift());
}

PageReader::SlotIndex PageReader::last_slot(std::uint64_t page) const {
  return last_slots_ && is_ahead(page) ? (*last_slots_)[page - number(ahead_.first)] - 1 : no_slot;
}

PageReader::SlotIndex PageReader::slot_holding(std::uint64_t page) const {
  const SlotIndex last = last_slot(page);
  const SlotIndex slot = last != no_slot ? last : buffer_slot(page);
  return !slots_.empty() && slots_[slot].page == page ? slot : no_slot;
}

const std::byte* PageReader::at_hand(std::uint64_t page) const {
  const SlotIndex slot = slot_holding(page);
  return slot != no_slot ? slots_[slot].data : space_.peek(PageId{page});
}

bool PageReader::must_fetch(std::uint64_t page) const {
  return at_hand(page) == nullptr && space_.has_contents(PageId{page});
}

bool PageReader::plan(std::uint64_t page) {
  if (must_fetch(page)) plan_run(page);
  if (const SlotIndex slot = slot_holding(page); slot != no_slot) slots_[slot].batch = batch_;
  return !must_fetch(page);
}

// The length of the run that fetched this page, or zero if its neighbours should not continue it.
// While there is room to keep them, the neighbours of scattered pages are worth fetching. Once
// there is none, most pages have a neighbour at hand by chance, so only a recent run counts.
std::uint64_t PageReader::run_ending_at(std::uint64_t page) const {
  constexpr std::uint64_t recent_batches = 32;
  const SlotIndex slot = slot_holding(page);
  if (slot == no_slot) return 0;
  const bool is_stale =
      loan_is_spent_ && slot >= buffer_pages_ && batch_ - slots_[slot].batch > recent_batches;
  return is_stale ? 0 : slots_[slot].run_length;
}

// A page that continues an earlier run, in either direction, starts one that is twice as long.
void PageReader::plan_run(std::uint64_t first) {
  if (slots_.empty()) {
    buffer_ = std::make_unique_for_overwrite<std::byte[]>(buffer_pages_ << space_.page_shift());
    for (std::uint64_t slot = 0; slot < buffer_pages_; ++slot) {
      slots_.push_back({.data = &buffer_[slot << space_.page_shift()]});
    }
    if (loan_ != nullptr) last_slots_.emplace(ahead_.count);
  }
  const bool keeps = last_slot(first) != no_slot;
  const bool descending = run_ending_at(first - 1) == 0;
  const std::uint64_t earlier = run_ending_at(descending ? first + 1 : first - 1);
  const std::uint64_t length =
      std::max<std::uint64_t>(1, std::min({2 * earlier, batch_pages(), buffer_pages_ / 4}));
  for (std::uint64_t step = 0; step < length; ++step) {
    const std::uint64_t page = descending ? first - step : first + step;
    if (step > 0 && !is_ahead(page)) break;
    // A run of new pages gives no reason to think that an old one will be needed again.
    if (!must_fetch(page) || (!keeps && last_slot(page) != no_slot)) continue;
    const SlotIndex index = keeps ? slot_to_keep(page) : buffer_slot(page);
    Slot& slot = slots_[index];
    if (slot.batch == batch_) continue;
    slot.page = page;
    slot.batch = batch_;
    slot.run_length = length;
    if (last_slots_ && is_ahead(page)) (*last_slots_)[page - number(ahead_.first)] = index + 1;
    planned_.push_back({PageId{page}, slot.data});
  }
}

PageReader::SlotIndex PageReader::slot_to_keep(std::uint64_t page) {
  if (borrowed_.empty() && !loan_is_spent_) {
    borrowed_ = loan_->borrow(space_.page_size());
    loan_is_spent_ = borrowed_.empty();
  }
  if (!borrowed_.empty()) {
    slots_.push_back({.data = borrowed_.data()});
    borrowed_ = borrowed_.subspan(space_.page_size());
    return slots_.size() - 1;
  }
  const std::uint64_t kept = slots_.size() - buffer_pages_;
  return kept == 0 ? buffer_slot(page) : buffer_pages_ + victims_() % kept;
}

void PageReader::fetch_planned() {
  std::ranges::sort(planned_, {}, &PageRead::page);
  pages_fetched_ += space_.read_pages(planned_);
  planned_.clear();
  ++batch_;
}

const std::byte* PageReader::read(std::uint64_t page) {
  if (must_fetch(page)) {
    plan(page);
    fetch_planned();
  }
  return at_hand(page);
}

}  // namespace mtvm::memory

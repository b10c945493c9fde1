#include "memory/backing/read_ahead.h"

#include <utility>

#include "memory/check.h"

namespace mtvm::memory {

ReadAhead::ReadAhead(CheckedStore& store, std::span<PageRecord> records, std::uint64_t slot_count,
                     ReadCounters& counters)
    : store_(store),
      records_(records),
      counters_(counters),
      buffers_(slot_count * store.page_size()),
      slots_(slot_count),
      order_(slots_.begin(), slots_.end()),
      runs_(slot_count) {}

const std::byte* ReadAhead::fetch(PageId page) {
  const PageRecord& record = records_[number(page)];
  if (record.staging != Staging::read_ahead) demand(page);
  Slot& slot = slots_[record.slot];
  // A forecast takes at most half of the slots, so it never reaches the one that is reused last.
  reuse_last(slot);
  follow(runs_.observe(page, slot.reason != Reason::demand));
  MTVM_CHECK(record.staging == Staging::read_ahead && slot.page == page,
             "reading ahead does not take the slot of the page that is wanted now");
  if (slot.request > awaited_) {
    send_batch();
    awaited_ = latest_;
    ++counters_.waits;
  }
  if (slot.reason == Reason::scout) ++scouted_.used;
  cancel(page);
  return checked_contents(slot);
}

void ReadAhead::cancel(PageId page) {
  PageRecord& record = records_[number(page)];
  Slot& slot = slots_[record.slot];
  record.staging = Staging::none;
  order_.splice(order_.begin(), order_, order_.iterator_to(slot));
  // The page may be dropped from the store before the batch leaves.
  if (slot.request > sent_) {
    std::erase_if(batch_, [&](const PageRead& request) { return request.page == page; });
  }
}

void ReadAhead::demand(PageId page) {
  ask_for(page, Reason::demand);
  send_batch();
  demanded_ = latest_;
  demanded_page_ = page;
}

const std::byte* ReadAhead::glimpse(PageId page) {
  const PageRecord& record = records_[number(page)];
  if (record.staging != Staging::read_ahead) {
    ask_for(page, Reason::scout);
    ++scouted_.asked;
    // The next pass wants these pages in the same order, so the first must leave before this ends.
    constexpr std::size_t pages_in_a_piece = 16;
    if (batch_.size() >= pages_in_a_piece) send_batch();
  }
  Slot& slot = slots_[record.slot];
  if (slot.request >= demanded_) return nullptr;
  if (std::exchange(slot.glimpsed_during, demanded_) != demanded_) {
    reuse_last(slot);
    ++scouted_.glimpsed;
    if (slot.reason == Reason::scout) ++scouted_.revisited;
  }
  return checked_contents(slot);
}

void ReadAhead::await(Slot& slot) {
  if (slot.request > sent_) send_batch();
  store_.wait(slot.ticket);
  slot.ticket = 0;
}

const std::byte* ReadAhead::checked_contents(Slot& slot) {
  if (!slot.is_checked) {
    await(slot);
    store_.check(slot.page, buffer(slot));
    slot.is_checked = true;
  }
  return buffer(slot);
}

void ReadAhead::follow(RunDetector::Forecast forecast) {
  for (std::int64_t steps = 0; steps < forecast.count; ++steps) {
    const auto page = static_cast<std::uint64_t>(forecast.first + steps * forecast.step);
    if (page >= records_.size()) break;
    const PageRecord& record = records_[page];
    if (record.backed && record.staging == Staging::none && record.residence == Residence::absent) {
      ask_for(PageId{page}, Reason::forecast);
    }
  }
  if (forecast.count != 0 && !forecast.can_wait) send_batch();
}

void ReadAhead::ask_for(PageId page, Reason reason) {
  PageRecord& record = records_[number(page)];
  MTVM_CHECK(record.stored, "only a page that was sent is asked of the store");
  MTVM_CHECK(record.staging == Staging::none, "a page is staged in one slot at a time");
  Slot& slot = order_.front();
  await(slot);
  PageRecord& former = records_[number(slot.page)];
  if (former.staging == Staging::read_ahead && former.slot == index(slot)) {
    former.staging = Staging::none;
  }
  batch_.push_back({page, buffer(slot)});
  reuse_last(slot);
  slot.page = page;
  slot.request = ++latest_;
  slot.reason = reason;
  slot.is_checked = false;
  record.staging = Staging::read_ahead;
  record.slot = index(slot);
  ++(reason == Reason::demand ? counters_.on_demand : counters_.ahead);
  if (batch_.size() * store_.page_size() >= staging_batch_bytes) send_batch();
}

// If the store throws, the batch stays, and so whoever wants one of its pages gets the error too.
void ReadAhead::send_batch() {
  if (!batch_.empty()) {
    const Ticket ticket = store_.read(batch_);
    for (const PageRead& request : batch_) {
      slots_[records_[number(request.page)].slot].ticket = ticket;
    }
    batch_.clear();
  }
  sent_ = latest_;
}

}  // namespace mtvm::memory

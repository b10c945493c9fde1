#include "memory/backing/read_ahead.h"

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
  const bool was_staged = record.staging == Staging::read_ahead;
  if (!was_staged) {
    batch_.clear();
    add_to_batch(page);
    ++counters_.on_demand;
    ++counters_.waits;
    send_batch();
  }
  Slot& slot = slots_[record.slot];
  // A forecast takes at most half of the slots, so it never reaches the one that is reused last.
  reuse_last(slot);
  follow(runs_.observe(page, was_staged));
  MTVM_CHECK(record.staging == Staging::read_ahead && slot.page == page,
             "reading ahead does not take the slot of the page that is wanted now");
  await(slot);
  cancel(page);
  store_.check(page, buffer(slot));
  return buffer(slot);
}

void ReadAhead::cancel(PageId page) {
  PageRecord& record = records_[number(page)];
  record.staging = Staging::none;
  order_.splice(order_.begin(), order_, order_.iterator_to(slots_[record.slot]));
}

void ReadAhead::await(Slot& slot) {
  store_.wait(slot.ticket);
  slot.ticket = 0;
}

void ReadAhead::follow(RunDetector::Forecast forecast) {
  batch_.clear();
  for (std::int64_t steps = 0; steps < forecast.count; ++steps) {
    const auto page = static_cast<std::uint64_t>(forecast.first + steps * forecast.step);
    if (page >= records_.size()) break;
    const PageRecord& record = records_[page];
    if (record.backed && record.staging == Staging::none && record.residence == Residence::absent) {
      add_to_batch(PageId{page});
      ++counters_.ahead;
      if (batch_.size() * store_.page_size() >= staging_batch_bytes) send_batch();
    }
  }
  send_batch();
}

void ReadAhead::add_to_batch(PageId page) {
  MTVM_CHECK(records_[number(page)].stored, "only a page that was sent is asked of the store");
  Slot& slot = order_.front();
  await(slot);
  PageRecord& former = records_[number(slot.page)];
  if (former.staging == Staging::read_ahead && former.slot == index(slot)) {
    former.staging = Staging::none;
  }
  reuse_last(slot);
  slot.page = page;
  records_[number(page)].slot = index(slot);
  batch_.push_back({page, buffer(slot)});
}

// The pages count as staged only once the store has taken the request.
void ReadAhead::send_batch() {
  if (batch_.empty()) return;
  const Ticket ticket = store_.read(batch_);
  for (const PageRead& request : batch_) {
    PageRecord& record = records_[number(request.page)];
    record.staging = Staging::read_ahead;
    slots_[record.slot].ticket = ticket;
  }
  batch_.clear();
}

}  // namespace mtvm::memory

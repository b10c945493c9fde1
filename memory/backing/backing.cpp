#include "memory/backing/backing.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "memory/page_hash.h"

namespace mtvm::memory {
namespace {

// Large enough to reach a socket's or a file's full speed, small enough to stay in the cache.
constexpr std::uint64_t staging_batch_bytes = std::uint64_t{256} << 10;

class StallTimer {
 public:
  explicit StallTimer(double& seconds) : seconds_(seconds) {}
  StallTimer(const StallTimer&) = delete;
  StallTimer& operator=(const StallTimer&) = delete;
  ~StallTimer() { seconds_ += std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  double& seconds_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace

Backing::Backing(const StoreOptions& options, std::unique_ptr<Store> store, StagingSize size,
                 PageRecord* records, double& stall_seconds)
    : store_name_(options.name()),
      page_size_(options.page_size),
      page_count_(options.page_count),
      size_(size),
      batch_size_(std::max<std::uint64_t>(
          std::min(staging_batch_bytes / page_size_, size.write_slots / 4), 1)),
      records_(records),
      stall_seconds_(stall_seconds),
      hashes_(page_count_),
      snapshot_hashes_(page_count_),
      used_groups_(page_count_ / group_size + 1),
      buffers_((size.write_slots + size.read_slots) * page_size_),
      runs_(size.read_slots),
      store_(std::move(store)) {
  slots_.reserve(size_.write_slots + size_.read_slots);
}

// Put off until the first read, because a small program makes none and must start quickly.
void Backing::create_slots() {
  slots_.resize(size_.write_slots + size_.read_slots);
  for (Slot& slot : std::span(slots_).subspan(size_.write_slots)) {
    read_order_.push_back(slot);
  }
}

void Backing::link(Slot& slot, PageId page) {
  slot.page = page;
  records_[number(page)].slot = static_cast<std::uint16_t>(index(slot) + 1);
}

// The slot's contents are no longer wanted, except by a snapshot.
void Backing::unlink(PageId page) {
  const std::uint16_t linked = std::exchange(records_[number(page)].slot, 0);
  if (linked == 0) {
    return;
  }
  Slot& slot = slots_[linked - 1];
  if (is_for_reading(slot)) {
    read_order_.splice(read_order_.begin(), read_order_, read_order_.iterator_to(slot));
  } else if (slot.epoch == epoch_) {
    slot.unsent = false;
  }
}

void Backing::await(Slot& slot) {
  if (slot.ticket != 0 && slot.ticket != last_awaited_) {
    const StallTimer timer(stall_seconds_);
    store_->wait(slot.ticket);
    last_awaited_ = slot.ticket;
  }
  slot.ticket = 0;
}

void Backing::vacate(Slot& slot) {
  await(slot);
  PageRecord& record = records_[number(slot.page)];
  if (record.slot == index(slot) + 1) {
    record.slot = 0;
  }
}

void Backing::make_room() {
  if (filled_ == slots_.size() && filled_ < size_.write_slots) {
    slots_.emplace_back();
  }
  if (filled_ - sent_ == size_.write_slots) {
    send_all();
  }
  vacate(write_slot(filled_));
}

void Backing::put(PageId page, const std::byte* page_contents, Epoch epoch) {
  unlink(page);
  Slot& slot = write_slot(filled_++);
  std::memcpy(contents(slot), page_contents, page_size_);
  slot.epoch = epoch;
  slot.unsent = true;
  link(slot, page);
  records_[number(page)].backed = true;
  used_groups_[number(page) / group_size] = true;
  old_epoch_is_unsent_ |= epoch != epoch_;
}

// Nothing is sent before the ring first fills, so a small program never troubles the store.
void Backing::send_full_batch() {
  if (sent_ != 0 && filled_ - sent_ >= batch_size_) {
    send_batch();
  }
}

void Backing::send_all() {
  while (sent_ != filled_) {
    send_batch();
  }
  old_epoch_is_unsent_ = false;
}

void Backing::send_batch() {
  const Epoch epoch = write_slot(sent_).epoch;
  std::uint64_t end = sent_;
  writes_.clear();
  for (; end != filled_ && writes_.size() < batch_size_ && write_slot(end).epoch == epoch; ++end) {
    const Slot& slot = write_slot(end);
    if (!slot.unsent) {
      continue;
    }
    const std::uint64_t page = number(slot.page);
    if (snapshot_is_held_ && epoch == epoch_ && snapshot_hashes_[page] == 0) {
      snapshot_hashes_[page] = hashes_[page];
    }
    hashes_[page] = hash_page(contents(slot), page_size_);
    records_[page].stored = true;
    writes_.push_back({slot.page, contents(slot)});
  }

  Ticket ticket = 0;
  if (!writes_.empty()) {
    const StallTimer timer(stall_seconds_);
    ticket = store_->write(writes_, epoch);
  }
  for (; sent_ != end; ++sent_) {
    write_slot(sent_).ticket = ticket;
    write_slot(sent_).unsent = false;
  }
}

void Backing::flush() {
  send_all();
  for (Slot& slot : std::span(slots_).first(std::min(filled_, size_.write_slots))) {
    await(slot);
  }
}

const std::byte* Backing::fetch(PageId page) {
  const PageRecord& record = records_[number(page)];
  const bool was_staged = record.slot != 0;
  if (!was_staged) {
    reads_.clear();
    queue_read(page);
    ++read_counters_.on_demand;
    send_reads();
  }
  Slot& slot = slots_[record.slot - 1];
  if (!is_for_reading(slot)) {
    // Once pages reach the store, a run that starts here will soon need it.
    if (sent_ != 0) {
      read_ahead(runs_.observe(page, was_staged), slot);
    }
    return contents(slot);
  }
  read_ahead(runs_.observe(page, was_staged), slot);
  await(slot);
  unlink(page);
  check(page, contents(slot));
  return contents(slot);
}

void Backing::queue_read(PageId page) {
  if (read_order_.empty()) {
    create_slots();
  }
  Slot& slot = read_order_.front();
  vacate(slot);
  read_order_.splice(read_order_.end(), read_order_, read_order_.begin());
  slot.page = page;
  reads_.push_back({page, contents(slot)});
}

// Links the slots only once the store has taken the request.
void Backing::send_reads() {
  if (reads_.empty()) {
    return;
  }
  const StallTimer timer(stall_seconds_);
  const Ticket ticket = store_->read(reads_);
  for (const PageRead& request : reads_) {
    Slot& slot = slots_[static_cast<std::size_t>(request.to - buffers_.data()) / page_size_];
    slot.ticket = ticket;
    link(slot, request.page);
  }
  reads_.clear();
}

void Backing::read_ahead(RunDetector::Forecast forecast, const Slot& in_use) {
  if (forecast.count == 0) {
    return;
  }
  // A forecast takes at most half of the slots, so it does not come round to the last one.
  if (is_for_reading(in_use)) {
    read_order_.splice(read_order_.end(), read_order_, read_order_.iterator_to(in_use));
  }
  reads_.clear();
  for (std::int64_t steps = 0; steps < forecast.count; ++steps) {
    const auto page = static_cast<std::uint64_t>(forecast.first + steps * forecast.step);
    if (page >= page_count_) {
      break;
    }
    const PageRecord& record = records_[page];
    if (record.backed && record.slot == 0 && record.residence == Residence::absent) {
      queue_read(PageId{page});
      ++read_counters_.ahead;
      if (reads_.size() * page_size_ >= staging_batch_bytes) {
        send_reads();
      }
    }
  }
  send_reads();
}

std::uint64_t Backing::read(std::span<const PageRead> pages) {
  std::vector<PageRead> requests;
  for (const PageRead& request : pages) {
    const std::uint16_t linked = records_[number(request.page)].slot;
    if (linked != 0 && !is_for_reading(slots_[linked - 1])) {
      std::memcpy(request.to, contents(slots_[linked - 1]), page_size_);
    } else {
      requests.push_back(request);
    }
  }
  if (requests.empty()) {
    return 0;
  }
  {
    const StallTimer timer(stall_seconds_);
    store_->wait(store_->read(requests));
  }
  for (const PageRead& request : requests) {
    check(request.page, request.to);
  }
  return requests.size();
}

void Backing::check(PageId page, const std::byte* returned) const {
  if (hash_page(returned, page_size_) != hashes_[number(page)]) {
    throw StoreError(store_name_,
                     fmt::format("page {} did not come back as it was written (damaged or stale)",
                                 number(page)));
  }
}

void Backing::discard(PageId page) {
  unlink(page);
  records_[number(page)].backed = false;
}

void Backing::drop(PageRange pages) {
  // A write that the snapshot needs must not arrive after the drop.
  if (old_epoch_is_unsent_) {
    send_all();
  }
  bool any_stored = false;
  for (PageRecord& record : std::span(records_ + number(pages.first), pages.count)) {
    if (record.stored) {
      record.stored = false;
      any_stored = true;
    }
  }
  if (any_stored) {
    const StallTimer timer(stall_seconds_);
    store_->drop(pages, epoch_);
  }
}

void Backing::begin_snapshot() {
  ++epoch_;
  snapshot_is_held_ = true;
  old_epoch_is_unsent_ = true;
}

void Backing::end_snapshot() {
  snapshot_is_held_ = false;
  snapshot_hashes_.clear();
}

std::uint64_t Backing::snapshot_hash(PageId page) const {
  const std::uint64_t superseded = snapshot_hashes_[number(page)];
  return superseded != 0 ? superseded : hashes_[number(page)];
}

void Backing::for_each_backed_page(const std::function<void(PageId)>& visit) const {
  for (std::uint64_t first = 0; first < page_count_; first += group_size) {
    if (!used_groups_[first / group_size]) {
      continue;
    }
    for (std::uint64_t page = first; page < std::min(first + group_size, page_count_); ++page) {
      if (records_[page].backed) {
        visit(PageId{page});
      }
    }
  }
}

}  // namespace mtvm::memory

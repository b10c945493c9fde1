#include "memory/backing/checked_store.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "memory/check.h"
#include "memory/page_hash.h"

namespace mtvm::memory {
namespace {

std::chrono::nanoseconds steady_time() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

}  // namespace

class CheckedStore::StallTimer {
 public:
  explicit StallTimer(CheckedStore& store) : store_(store) { add(-start_); }
  StallTimer(const StallTimer&) = delete;
  StallTimer& operator=(const StallTimer&) = delete;
  ~StallTimer() {
    const std::chrono::nanoseconds end = steady_time();
    add(end);
    store_.stall_seconds_ += std::chrono::duration<double>(end - start_).count();
  }

 private:
  void add(std::chrono::nanoseconds time) {
    store_.time_in_store_.store(store_.time_in_store_.load() + time, std::memory_order_relaxed);
  }

  CheckedStore& store_;
  std::chrono::nanoseconds start_ = steady_time();
};

CheckedStore::CheckedStore(const StoreOptions& options, std::unique_ptr<Store> store,
                           double& stall_seconds)
    : name_(options.name()),
      page_size_(options.page_size),
      store_(std::move(store)),
      stall_seconds_(stall_seconds) {}

Ticket CheckedStore::read(std::span<const PageRead> pages) {
  const StallTimer timer(*this);
  return store_->read(pages);
}

Ticket CheckedStore::write(std::span<const PageWrite> pages, Epoch epoch) {
  MTVM_CHECK(epoch <= epoch_, "nothing is written for an epoch that has not begun");
  for (const PageWrite& request : pages) {
    const std::uint64_t page = number(request.page);
    snapshot_hashes_.grow(page + 1);
    hashes_.grow(page + 1);
    if (snapshot_is_held_ && epoch == epoch_ && snapshot_hashes_[page] == 0) {
      snapshot_hashes_[page] = hashes_[page];
    }
    hashes_[page] = hash_page(request.from, page_size_);
  }
  const StallTimer timer(*this);
  return store_->write(pages, epoch);
}

void CheckedStore::drop(PageRange pages) {
  const StallTimer timer(*this);
  store_->drop(pages, epoch_);
}

// A batch's pages share a ticket, and are mostly wanted one after another.
void CheckedStore::wait(Ticket ticket) {
  if (ticket != 0 && ticket != last_awaited_) {
    const StallTimer timer(*this);
    store_->wait(ticket);
    last_awaited_ = ticket;
  }
}

std::chrono::nanoseconds CheckedStore::time_in_store() const {
  const std::chrono::nanoseconds time = time_in_store_.load();
  return time.count() < 0 ? time + steady_time() : time;
}

void CheckedStore::check(PageId page, const std::byte* returned) const {
  if (hash_page(returned, page_size_) != hashes_[number(page)]) {
    throw StoreError(name_,
                     fmt::format("page {} did not come back as it was written (damaged or stale)",
                                 number(page)));
  }
}

void CheckedStore::begin_snapshot() {
  MTVM_CHECK(!snapshot_is_held_, "a space has one snapshot at a time");
  ++epoch_;
  snapshot_is_held_ = true;
}

void CheckedStore::end_snapshot() {
  snapshot_is_held_ = false;
  snapshot_hashes_.clear();
}

std::uint64_t CheckedStore::snapshot_hash(PageId page) const {
  if (number(page) >= hashes_.size()) return 0;
  const std::uint64_t superseded = snapshot_hashes_[number(page)];
  return superseded != 0 ? superseded : hashes_[number(page)];
}

}  // namespace mtvm::memory

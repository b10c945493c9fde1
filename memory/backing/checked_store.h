#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "memory/store/store.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

// A batch of this size reaches a socket's or a file's full speed, and still stays in the cache.
inline constexpr std::uint64_t staging_batch_bytes = std::uint64_t{256} << 10;

// A store that is not trusted: the hash of each page is kept as it is sent, so that a damaged or
// stale one is caught when it comes back. Any call to the store may throw StoreError.
class CheckedStore {
 public:
  // Adds the time that it spends in the store to `stall_seconds`.
  CheckedStore(const StoreOptions& options, std::unique_ptr<Store> store, double& stall_seconds);

  Ticket read(std::span<const PageRead> pages);
  Ticket write(std::span<const PageWrite> pages, Epoch epoch);
  void drop(PageRange pages);
  // Returns at once for ticket zero, which stands for a request that has already been waited for.
  void wait(Ticket ticket);
  // For each page of a read that is complete.
  void check(PageId page, const std::byte* returned) const;
  // Ends the store's use of any buffer. Nothing may be asked afterwards.
  void close() { store_.reset(); }

  // The epoch of the pages that are written now. `begin_snapshot` starts the next.
  [[nodiscard]] Epoch epoch() const { return epoch_; }
  void begin_snapshot();
  void end_snapshot();
  [[nodiscard]] std::uint64_t snapshot_hash(PageId page) const;

  // All the time spent in the store, a call that has not returned included. Any thread may ask.
  [[nodiscard]] std::chrono::nanoseconds time_in_store() const;

  Store& store() { return *store_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t page_size() const { return page_size_; }

 private:
  class StallTimer;

  std::string name_;
  std::size_t page_size_;
  std::unique_ptr<Store> store_;
  double& stall_seconds_;
  // A call subtracts the clock's time as it starts, which leaves this negative, and adds the time
  // as it ends.
  std::atomic<std::chrono::nanoseconds> time_in_store_{};
  Ticket last_awaited_ = 0;

  // These two reach as far as the highest page that was sent.
  LazyArray<std::uint64_t> hashes_{0};           // Of what was last sent.
  LazyArray<std::uint64_t> snapshot_hashes_{0};  // Zero unless the page has been sent again since.
  Epoch epoch_ = 0;
  bool snapshot_is_held_ = false;
};

}  // namespace mtvm::memory

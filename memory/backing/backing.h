#pragma once

// Keeps the contents of the pages that a space evicts: a store, with a staging area in front of it
// for write-behind and read-ahead. Staging decides when pages travel, and nothing that is counted.
// A backed page's contents are in the slot that its record names, or else in the store.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "memory/backing/checked_store.h"
#include "memory/backing/page_record.h"
#include "memory/backing/read_ahead.h"
#include "memory/backing/write_behind.h"

namespace mtvm::memory {

// In pages. Each is at least 1 and at most `max_slots`.
struct StagingSize {
  static constexpr std::uint64_t max_slots = 4096;
  std::uint64_t write_slots = 1;
  std::uint64_t read_slots = 1;
};

class Backing {
 public:
  // Adds the time that it spends in the store to `stall_seconds`.
  Backing(const StoreOptions& options, std::unique_ptr<Store> store, StagingSize size,
          PageRecord* records, double& stall_seconds);
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;
  // The store goes before the buffers that it may be using.
  ~Backing() { store_.close(); }

  // Writing takes three steps, so that the pager can do its own work where nothing throws.
  // `make_room` invalidates what `fetch` returned; `put` needs it first, and never throws.
  void make_room() { writer_.make_room(); }
  void put(PageId page, const std::byte* contents, Epoch epoch);
  void send_full_batch() { writer_.send_full_batch(); }

  // A backed page's contents, good until the next `make_room` or `fetch`. Reads ahead.
  const std::byte* fetch(PageId page);
  // These two are for run-ahead. The first is null unless the page is waiting to be written.
  [[nodiscard]] const std::byte* leaving(PageId page) const {
    return records_[number(page)].staging == Staging::write_behind ? writer_.contents(page)
                                                                   : nullptr;
  }
  ReadAhead& reader();
  // Copies backed pages and disturbs nothing. Returns how many came from the store.
  std::uint64_t read(std::span<const PageRead> pages);

  // The page's contents are dead. Never throws.
  void discard(PageId page);
  // Frees the room that these discarded pages take in the store.
  void drop(PageRange pages);
  // Returns when the store has everything.
  void flush();

  // The epoch of the pages that are written now. `begin_snapshot` starts the next.
  [[nodiscard]] Epoch epoch() const { return store_.epoch(); }
  void begin_snapshot();
  void end_snapshot() { store_.end_snapshot(); }
  [[nodiscard]] std::uint64_t snapshot_hash(PageId page) const {
    return store_.snapshot_hash(page);
  }

  void for_each_backed_page(const std::function<void(PageId)>& visit) const;
  ReadCounters& read_counters() { return read_counters_; }
  [[nodiscard]] std::chrono::nanoseconds time_in_store() const { return store_.time_in_store(); }
  Store& store() { return store_.store(); }
  [[nodiscard]] const std::string& store_name() const { return store_.name(); }

 private:
  // `used_groups_` has a flag for each run of this many pages, set if one of them was ever backed.
  static constexpr std::uint64_t group_size = 4096;

  void unstage(PageId page);

  std::span<PageRecord> records_;
  LazyArray<bool> used_groups_;
  bool old_epoch_is_unsent_ = false;
  std::uint64_t read_slots_;
  ReadCounters read_counters_;

  CheckedStore store_;
  WriteBehind writer_;
  std::optional<ReadAhead> reader_;  // Made at the first read: a small program has none.
};

}  // namespace mtvm::memory

#pragma once

// Keeps the contents of the pages that a space evicts: a store, with a staging area in front of it
// for write-behind and read-ahead. Staging decides when pages travel, and nothing that is counted.
//
// Invariants:
// - A backed page's contents are in the slot that its record names, or else in the store.
// - A write slot is reused only when the store has confirmed it, so nothing is lost if it throws.
// - `hashes_` has the hash of what was last sent, and everything that comes back is checked.

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "memory/backing/page_record.h"
#include "memory/backing/run_detector.h"
#include "memory/store/store.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

// In pages. Each is at least 1 and at most `max_slots`.
struct StagingSize {
  static constexpr std::uint64_t max_slots = 4096;
  std::uint64_t write_slots = 1;
  std::uint64_t read_slots = 1;
};

// Pages that faults asked the store for.
struct ReadCounters {
  std::uint64_t on_demand = 0;  // Only once they were needed.
  std::uint64_t ahead = 0;      // On a forecast, right or wrong.
};

class Backing {
 public:
  // Adds the time that it spends in the store to `stall_seconds`.
  Backing(const StoreOptions& options, std::unique_ptr<Store> store, StagingSize size,
          PageRecord* records, double& stall_seconds);

  // Writing takes three steps, so that the pager can do its own work where nothing throws.
  // `make_room` invalidates what `fetch` returned; `put` needs it first, and never throws.
  void make_room();
  void put(PageId page, const std::byte* contents, Epoch epoch);
  void send_full_batch();

  // A backed page's contents, good until the next `make_room` or `fetch`. Reads ahead.
  const std::byte* fetch(PageId page);
  // Copies backed pages and disturbs nothing. Returns how many came from the store.
  std::uint64_t read(std::span<const PageRead> pages);

  // The page's contents are dead. Never throws.
  void discard(PageId page);
  // Frees the room that these discarded pages take in the store.
  void drop(PageRange pages);
  // Returns when the store has everything.
  void flush();

  // Of what is written now. `begin_snapshot` ends it.
  [[nodiscard]] Epoch epoch() const { return epoch_; }
  void begin_snapshot();
  void end_snapshot();
  [[nodiscard]] std::uint64_t snapshot_hash(PageId page) const;

  void for_each_backed_page(const std::function<void(PageId)>& visit) const;
  ReadCounters& read_counters() { return read_counters_; }
  Store& store() { return *store_; }
  [[nodiscard]] const std::string& store_name() const { return store_name_; }

 private:
  struct Slot : boost::intrusive::list_base_hook<
                    boost::intrusive::link_mode<boost::intrusive::normal_link>> {
    PageId page{};
    Ticket ticket = 0;
    Epoch epoch = 0;
    bool unsent = false;
  };
  // Pages, for `used_groups_`.
  static constexpr std::uint64_t group_size = 4096;

  [[nodiscard]] std::size_t index(const Slot& slot) const {
    return static_cast<std::size_t>(&slot - slots_.data());
  }
  [[nodiscard]] std::byte* contents(const Slot& slot) const {
    return buffers_.data() + index(slot) * page_size_;
  }
  [[nodiscard]] bool is_for_reading(const Slot& slot) const {
    return index(slot) >= size_.write_slots;
  }
  Slot& write_slot(std::uint64_t sequence) { return slots_[sequence % size_.write_slots]; }

  void create_slots();
  void link(Slot& slot, PageId page);
  void unlink(PageId page);
  void await(Slot& slot);
  void vacate(Slot& slot);
  void send_batch();
  void send_all();
  void queue_read(PageId page);
  void send_reads();
  void read_ahead(RunDetector::Forecast forecast, const Slot& in_use);
  void check(PageId page, const std::byte* returned) const;

  std::string store_name_;
  std::size_t page_size_;
  std::uint64_t page_count_;
  StagingSize size_;
  std::uint64_t batch_size_;
  PageRecord* records_;
  double& stall_seconds_;

  LazyArray<std::uint64_t> hashes_;
  LazyArray<std::uint64_t> snapshot_hashes_;  // Zero unless the page has been sent again since.
  LazyArray<bool> used_groups_;
  Epoch epoch_ = 0;
  bool snapshot_is_held_ = false;
  bool old_epoch_is_unsent_ = false;

  Mapping buffers_;
  std::vector<Slot> slots_;  // The ring of write slots, then the read slots.
  std::uint64_t filled_ = 0;
  std::uint64_t sent_ = 0;
  boost::intrusive::list<Slot> read_order_;  // Next to be reused first.
  RunDetector runs_;
  ReadCounters read_counters_;
  Ticket last_awaited_ = 0;
  std::vector<PageWrite> writes_;
  std::vector<PageRead> reads_;

  std::unique_ptr<Store> store_;  // Last, so that it goes before the buffers that it may be using.
};

}  // namespace mtvm::memory

#pragma once

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/backing/checked_store.h"
#include "memory/backing/page_record.h"
#include "memory/backing/run_detector.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

// Pages that faults asked the store for.
struct ReadCounters {
  std::uint64_t on_demand = 0;  // Only once they were needed.
  std::uint64_t ahead = 0;      // On a forecast, right or wrong.
  std::uint64_t waits = 0;  // Not pages, but round trips that were waited for one after another.
};

// Slots for pages on their way back from the store: the one that a fault needs, and those that the
// next faults are likely to.
class ReadAhead {
 public:
  ReadAhead(CheckedStore& store, std::span<PageRecord> records, std::uint64_t slot_count,
            ReadCounters& counters);

  // The checked contents of a page that the store has. Good until the next call.
  const std::byte* fetch(PageId page);
  // A fault found its page elsewhere, but may be part of a run all the same.
  void note_fault(PageId page) { follow(runs_.observe(page, true)); }
  // Frees the slot of a page that is staged here.
  void cancel(PageId page);

 private:
  struct Slot : boost::intrusive::list_base_hook<
                    boost::intrusive::link_mode<boost::intrusive::normal_link>> {
    PageId page{};
    Ticket ticket = 0;
  };

  [[nodiscard]] std::uint16_t index(const Slot& slot) const {
    return static_cast<std::uint16_t>(&slot - slots_.data());
  }
  [[nodiscard]] std::byte* buffer(const Slot& slot) const {
    return buffers_.data() + index(slot) * store_.page_size();
  }
  void reuse_last(Slot& slot) { order_.splice(order_.end(), order_, order_.iterator_to(slot)); }
  void await(Slot& slot);
  void follow(RunDetector::Forecast forecast);
  void add_to_batch(PageId page);
  void send_batch();

  CheckedStore& store_;
  std::span<PageRecord> records_;
  ReadCounters& counters_;
  Mapping buffers_;
  std::vector<Slot> slots_;
  boost::intrusive::list<Slot> order_;  // Next to be reused first.
  RunDetector runs_;
  std::vector<PageRead> batch_;
};

}  // namespace mtvm::memory

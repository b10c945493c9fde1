#pragma once

// Slots for pages on their way back from the store: the one that a fault needs, those that a run's
// next faults are likely to, and those that the scout has asked for (memory/space/run_ahead.h).
//
// Requests are numbered, and everything here goes by those numbers and never by what has really
// arrived. So the counts do not depend on timing.

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/backing/checked_store.h"
#include "memory/backing/page_record.h"
#include "memory/backing/run_detector.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

// What faults asked of the store.
struct ReadCounters {
  std::uint64_t on_demand = 0;  // Pages that were asked for only once they were needed.
  std::uint64_t ahead = 0;      // Pages that were asked for earlier, rightly or wrongly.
  // Round trips, one after another: faults on a page that was asked for since the last such wait.
  std::uint64_t waits = 0;
};

// Pages, since the space was made.
struct ScoutCounters {
  std::uint64_t asked = 0;
  std::uint64_t used = 0;  // Of those, by a fault.
  // These two count a staged page once for each demand read during which it is glimpsed.
  std::uint64_t glimpsed = 0;
  std::uint64_t revisited = 0;  // Of those, the ones that the scout had asked for.
};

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

  // Starts the `fetch` of a page that is not staged, so that the scout can work until it arrives.
  void demand(PageId page);
  // Only between `demand` and `fetch`. Returns a page that the store has, if it was asked for
  // before the demand. Otherwise it sees that the page is asked for, and returns null. The contents
  // stay good while fewer pages than there are slots have been asked for or glimpsed since the
  // demand.
  const std::byte* glimpse(PageId page);
  // Returns when the demanded page has come.
  void await_demand() { await(slots_[records_[number(demanded_page_)].slot]); }

  [[nodiscard]] std::uint64_t slot_count() const { return slots_.size(); }
  [[nodiscard]] const ScoutCounters& scouted() const { return scouted_; }

 private:
  enum class Reason : std::uint8_t { demand, forecast, scout };
  struct Slot : boost::intrusive::list_base_hook<
                    boost::intrusive::link_mode<boost::intrusive::normal_link>> {
    PageId page{};
    Ticket ticket = 0;
    std::uint64_t request = 0;
    std::uint64_t glimpsed_during = 0;  // The request of a demand read.
    Reason reason = Reason::demand;
    bool is_checked = false;
  };

  [[nodiscard]] std::uint16_t index(const Slot& slot) const {
    return static_cast<std::uint16_t>(&slot - slots_.data());
  }
  [[nodiscard]] std::byte* buffer(const Slot& slot) const {
    return buffers_.data() + index(slot) * store_.page_size();
  }
  void reuse_last(Slot& slot) { order_.splice(order_.end(), order_, order_.iterator_to(slot)); }
  void await(Slot& slot);
  const std::byte* checked_contents(Slot& slot);
  void follow(RunDetector::Forecast forecast);
  void ask_for(PageId page, Reason reason);
  void send_batch();

  CheckedStore& store_;
  std::span<PageRecord> records_;
  ReadCounters& counters_;
  ScoutCounters scouted_;
  Mapping buffers_;
  std::vector<Slot> slots_;
  boost::intrusive::list<Slot> order_;  // Next to be reused first.
  RunDetector runs_;
  std::vector<PageRead> batch_;  // The requests that have not been sent.
  PageId demanded_page_{};

  // The numbers of the latest request, of the latest that was sent, of the latest that was made
  // before the last wait, and of the last demand.
  std::uint64_t latest_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t awaited_ = 0;
  std::uint64_t demanded_ = 0;
};

}  // namespace mtvm::memory

#pragma once

// The collection of the old generation: snapshot, mark, adopt the marks, sweep.
//
// Each step comes at a fixed point of the old generation's allocation clock. A mark that is early
// waits for that point, and the program waits for one that is late.
//
// With L bytes found alive, the next snapshot comes when 2 L are in use, and its marks are adopted
// after a third of that more, so the generation stays under 3 L. Both come early if holes make it
// span more. A small heap is marked and swept in one pause.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "vm/gc/collector.h"
#include "vm/gc/remote_mark.h"
#include "vm/gc/watch_list.h"
#include "vm/spaces/heap/state.h"

namespace mtvm::vm {

// Call these only while the nursery is empty.
class MajorCycle {
 public:
  MajorCycle(Machine& machine, WatchList& watched, CollectorStatistics& statistics);

  // Does what is due.
  void advance();
  // Starts afresh, and finishes.
  void run_whole();
  // Moves the clock on, for something that costs more than its size.
  void charge(std::uint64_t bytes) { charged_bytes_ += bytes; }

 private:
  enum class Phase : std::uint8_t { idle, marking, sweeping };

  [[nodiscard]] std::uint64_t clock() const { return old_.allocated_bytes() + charged_bytes_; }
  [[nodiscard]] std::uint64_t small_heap_bytes() const;
  bool is_outgrowing_live_data();
  void enter(Phase phase);
  void set_due_after(std::uint64_t bytes);
  [[nodiscard]] bool frames_are_full() const;
  void send_snapshot(std::uint64_t allocated_bytes);
  void take_snapshot(bool may_be_remote);
  void adopt();
  void sweep(std::uint64_t bytes);
  void schedule_snapshot();

  Machine& machine_;
  WatchList& watched_;
  CollectorStatistics& statistics_;
  const CollectorOptions& options_;
  OldSpace& old_;
  memory::PagedSpace& heap_pages_;

  Phase phase_ = Phase::idle;
  std::uint64_t charged_bytes_ = 0;
  std::uint64_t phase_began_at_ = 0;  // While sweeping, the last step.
  std::uint64_t due_at_ = 0;          // The snapshot or the adoption.
  std::uint64_t last_span_ = 0;
  // What a cycle costs: live data, roots and bitmaps, weighed as bytes of live data.
  std::uint64_t work_bytes_ = 0;
  std::uint64_t peak_work_bytes_ = 0;
  std::uint64_t root_bytes_ = 0;
  std::unique_ptr<RemoteMark> remote_mark_;
  std::vector<std::uint64_t> marks_;
};

}  // namespace mtvm::vm

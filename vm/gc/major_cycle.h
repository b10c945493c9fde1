#pragma once

// The collection of the old generation: take a snapshot, mark it, adopt the marks, and sweep.
//
// The Pacer says when each step is due. Marks that are ready early are kept until then, and the
// program waits for marks that are late, so the speed of the nodes never changes what happens.
//
// Ctrl-C breaks off a mark, or the wait for one, and the cycle goes on from there: nodes keep
// marking, and a mark in the evaluator is made afresh when its adoption is due.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "vm/gc/collector.h"
#include "vm/gc/mark_on_nodes.h"
#include "vm/gc/pacer.h"
#include "vm/gc/reclaimer.h"
#include "vm/gc/watch_list.h"
#include "vm/spaces/heap.h"

namespace mtvm::vm {

// NOLINTNEXTLINE(cppcoreguidelines-virtual-class-destructor): it is final.
class MajorCycle final : private AllocationListener {
 public:
  MajorCycle(Machine& machine, Pacer& pacer, WatchList& watched, CollectorStatistics& statistics);
  MajorCycle(const MajorCycle&) = delete;
  MajorCycle& operator=(const MajorCycle&) = delete;
  ~MajorCycle();

  // Call these only while the nursery is empty. `advance` takes the step that is due, if any.
  // `run_whole` abandons any cycle that is under way, and goes through all the steps of a new one.
  // Both may throw Interrupted, with the heap in order.
  void advance();
  void run_whole();

 private:
  void on_allocation(std::uint64_t bytes) override;

  [[nodiscard]] OldSizes sizes() const;
  [[nodiscard]] bool frames_are_full() const;
  void take_snapshot(bool may_use_nodes);
  void adopt();
  void sweep(std::uint64_t bytes);

  Machine& machine_;
  Pacer& pacer_;
  WatchList& watched_;
  CollectorStatistics& statistics_;
  OldSpace& old_;
  memory::PagedSpace& heap_pages_;
  Reclaimer reclaimer_;

  // Between the snapshot and the adoption, nodes are marking, or `marks_` is ready, or the mark was
  // interrupted.
  std::unique_ptr<MarkOnNodes> on_nodes_;
  std::optional<std::vector<std::uint64_t>> marks_;
  bool is_sweeping_ = false;
};

}  // namespace mtvm::vm

#pragma once

// The collector's entry point: a minor collection, and then whatever step of a major one is due.
// docs/collector.md describes the whole.

#include <cstdint>
#include <functional>
#include <memory>

#include "vm/value.h"

namespace mtvm::vm {

class Machine;
class MajorCycle;  // NOLINT(cppcoreguidelines-virtual-class-destructor): it is final.
class Pacer;
class VerificationBudget;
class WatchList;

struct CollectorStatistics {
  std::uint64_t minor = 0;
  std::uint64_t major = 0;
  std::uint64_t major_on_nodes = 0;  // Those of `major` that nodes marked.
  double max_pause_seconds = 0;
  double total_pause_seconds = 0;
  // Pages that major collections read from a store into this process.
  std::uint64_t pages_fetched = 0;
  std::uint64_t promoted_bytes = 0;
  // What the last major collection found alive.
  std::uint64_t live_bytes = 0;
  // The most that the old generation has spanned, holes included.
  std::uint64_t peak_old_bytes = 0;
};

class Collector {
 public:
  enum class Extent : std::uint8_t {
    due,   // A minor collection, and whatever major work the allocation clock calls for.
    full,  // Frees all that is unreachable now, but symbols only if many have been made.
  };

  explicit Collector(Machine& machine);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector();

  // Only at a safe point; does nothing with --gc off. Moves young objects and touches the heap,
  // stack and symbol spaces. Throws Error, with the heap in order, if live data passes --max-heap,
  // and Interrupted if Ctrl-C comes during a mark.
  void collect(Extent extent);

  // Calls `release` once `object` is found unreachable. It must not use the machine.
  void watch(Value object, std::function<void()> release);

  // Assign {} to reset them.
  CollectorStatistics& statistics() { return statistics_; }

 private:
  void collect_young();

  Machine& machine_;
  CollectorStatistics statistics_;
  std::unique_ptr<Pacer> pacer_;
  std::unique_ptr<WatchList> watched_;
  std::unique_ptr<MajorCycle> major_;
  std::unique_ptr<VerificationBudget> verification_;  // Null unless the heap is to be verified.
};

}  // namespace mtvm::vm

#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>

#include "memory/listener.h"
#include "memory/options.h"
#include "memory/pager.h"

namespace mtvm::memory {

class PagedSpace;
class Previewer;
struct SharedState;

// What the four spaces have done together. The counts start again when the counters do.
struct PagingTotals {
  std::uint64_t faults = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::chrono::nanoseconds stalled{};  // Since the spaces were made, up to this moment.
  bool is_collecting = false;
};

// A machine's four spaces, and the budget of local memory that they share.
class PagedMemory {
 public:
  // Every address of a space is below its capacity, in bytes. Capacity that is not used costs only
  // address space. Throws OptionError and StoreError.
  PagedMemory(const MemoryOptions& options, std::array<std::uint64_t, space_count> capacities);
  PagedMemory(const PagedMemory&) = delete;
  PagedMemory& operator=(const PagedMemory&) = delete;
  ~PagedMemory();

  Pager& pager(Space space) { return *pagers_[index_of(space)]; }
  PagedSpace& space(Space space) { return *spaces_[index_of(space)]; }

  // Call after loading, before the program's first instruction. Empties the frames, starts each
  // policy afresh and zeroes the counters. Invalidates every pointer into a frame.
  void start_counting();
  // Only zeroes the counters.
  void reset_counters();
  // Turns the counting of `accesses` and `references` on or off. Do not call it while the evaluator
  // runs.
  void set_observed(bool observed);

  // Gives a space explicit frames, or with zero leaves it to the budget. Invalidates every pointer
  // into a frame. Throws OptionError and StoreError.
  void set_frames(Space space, std::uint64_t frames);

  // Call before `start_counting`. Unless it is removed, the listener must outlive every later use
  // of a pager.
  void add_listener(PageListener& listener);
  void remove_listener(PageListener& listener);

  // Any thread may call this while the machine runs. The figures are not of one exact moment.
  [[nodiscard]] PagingTotals totals() const;

  // For run-ahead (memory/space/run_ahead.h). Null for none.
  void set_previewer(Previewer* previewer);

  // The part of the budget that is set aside for the collector to read pages through.
  [[nodiscard]] std::uint64_t collector_buffer_bytes() const;

  // While one of these exists, listeners are told that the collector makes the references.
  class CollectorScope {
   public:
    explicit CollectorScope(PagedMemory& memory);
    CollectorScope(const CollectorScope&) = delete;
    CollectorScope& operator=(const CollectorScope&) = delete;
    ~CollectorScope();

   private:
    Actor& actor_;
    Actor previous_;
  };

 private:
  std::unique_ptr<SharedState> shared_;
  std::array<std::unique_ptr<PagedSpace>, space_count> spaces_;
  std::array<Pager*, space_count> pagers_{};
};

}  // namespace mtvm::memory

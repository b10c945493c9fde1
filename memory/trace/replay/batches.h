#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

// A stretch of a stream, prepared once for every simulation.
struct EventBatch {
  struct alignas(4) Note {
    Action action = Action::read;  // Never `preload`.
    bool by_collector = false;
    // The page has contents, so a fault must read them. That depends on no policy.
    bool has_contents = false;
  };

  struct Flush {
    std::size_t references_before;     // In this batch.
    std::vector<std::uint32_t> pages;  // Those referenced since the flush before.
  };

  // The pages of the events that are references, as PageNumbering numbers them.
  std::span<const std::uint32_t> references;
  // For every event: its page, that page's number from PageNumbering, and its note. With
  // Detail::pages all events are references, and `notes` is empty.
  std::span<const PageId> pages;
  std::span<const std::uint32_t> numbers;
  std::span<const Note> notes;
  // One for each note of a flush.
  std::vector<Flush> flushes{};
  // Every number so far is below this.
  std::size_t number_limit = 0;
  // The share of the file that has been read.
  double progress = 0;
};

// Takes a whole stream, a batch at a time; each call may come from a different thread.
class BatchConsumer {
 public:
  virtual ~BatchConsumer() = default;

  virtual void consume(const EventBatch& batch) = 0;
};

// What a trace with more than Detail::pages adds to a count of faults.
struct Traffic {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t collector_faults = 0;
};

// The result of one policy with one number of frames.
struct Counts {
  std::uint64_t faults = 0;
  std::optional<Traffic> traffic{};
};

struct Totals {
  std::uint64_t references = 0;
  std::uint64_t footprint = 0;  // Different pages referenced.
  // Flushes cut the reference string into parts. This maps each footprint to the number of parts
  // that have it.
  std::map<std::uint64_t, std::uint64_t> parts{};

  // With that many frames, how many faults find a free one and so need no eviction.
  [[nodiscard]] std::uint64_t faults_into_free_frames(std::uint64_t frames) const;
};

// Calls `task` with each index below `count`. Rethrows the first exception, once all have stopped.
void run_in_parallel(std::size_t count, unsigned threads,
                     const std::function<void(std::size_t)>& task);

// Reads a stream to its end and gives every batch to every consumer, on up to `threads` threads.
// `before_each` sees each batch first, and may remove consumers.
Totals feed(Reader& reader, const std::vector<BatchConsumer*>& consumers, unsigned threads,
            const std::function<void(const EventBatch&)>& before_each);

}  // namespace mtvm::memory::trace

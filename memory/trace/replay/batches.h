#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

// A stretch of a stream, prepared once for every simulation.
struct Batch {
  struct alignas(4) Note {
    Action action = Action::read;  // Never `preload`.
    bool by_collector = false;
    // The page has contents, so a fault must read them. That depends on no policy.
    bool has_contents = false;
  };

  // The references alone.
  std::span<const std::uint32_t> references;
  // Every event. With Detail::pages they are the references, and there are no notes.
  std::span<const PageId> pages;
  std::span<const std::uint32_t> numbers;
  std::span<const Note> notes;
  // Every number so far is below this.
  std::size_t number_limit = 0;
};

// Takes a whole stream, a batch at a time; each call may come from a different thread.
class BatchConsumer {
 public:
  BatchConsumer() = default;
  BatchConsumer(const BatchConsumer&) = delete;
  BatchConsumer& operator=(const BatchConsumer&) = delete;
  virtual ~BatchConsumer() = default;

  virtual void consume(const Batch& batch) = 0;
};

struct Totals {
  std::uint64_t references = 0;
  std::uint64_t footprint = 0;  // Different pages referenced.
};

// Reads a stream to its end and gives every batch to every consumer, on up to `threads` threads.
// `progress` hears the share that is done.
Totals feed(Reader& reader, std::span<BatchConsumer* const> consumers, unsigned threads,
            const std::function<void(double)>& progress);

}  // namespace mtvm::memory::trace

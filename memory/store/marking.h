#pragma once

// Marking where the pages live, as the evaluator sees it. A major collection goes:
//
//   1. `hold(epoch)` on each store that takes part, before any write or drop of a later epoch.
//   2. Send the snapshot's dirty pages with that epoch, and wait until the stores have them.
//   3. `mark` on the heap's store. It runs on a thread of its own, and needs no attention.
//   4. `Mark::wait`, destroy the Mark, and `release` each store.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "memory/node/marker.h"

namespace mtvm::memory {

class MarkingStore;

// Cells at [begin, end), in bytes, of another space's snapshot. Pages that it lacks are skipped.
struct RootRange {
  MarkingStore* store;
  std::uint64_t begin;
  std::uint64_t end;
};

struct MarkRequest {
  std::vector<std::uint64_t> parameters;  // for the MarkingRules; at most 64
  std::uint64_t bitmap_words = 0;
  std::vector<MarkTask> roots;  // those that the evaluator found itself
  std::vector<RootRange> root_ranges;
};

struct PagesRead {
  std::vector<std::uint64_t> pages;  // bit `page % 64` of word `page / 64`
  std::uint64_t digest = 0;          // the sum of their digest_terms
};

struct MarkResult {
  std::vector<std::uint64_t> bitmap;  // `bitmap_words` long
  // The node that gathered others' pages may have read some that they read too, so it accounts for
  // its own apart.
  PagesRead heap;
  PagesRead heap_at_gatherer;
  std::vector<PagesRead> root_ranges;  // one for each of the request's
  std::uint64_t pages_gathered = 0;    // copied from node to node, through this process
  std::uint64_t rounds = 0;            // how often an idle node had to be sent tasks
};

// Destroying a mark cancels it.
class Mark {
 public:
  virtual ~Mark() = default;
  // Waits no longer than this, and returns whether `wait` would now return at once.
  [[nodiscard]] virtual bool ends_within(std::chrono::milliseconds time) const = 0;
  // Waits for the result; call it once. A mark survives the loss of a node if the snapshot has
  // replicas. Returns nothing if the snapshot is lost, a node refused, or no node has room to
  // gather scattered data, and the caller then marks by itself.
  virtual std::optional<MarkResult> wait() = 0;
};

class MarkingStore {
 public:
  virtual ~MarkingStore() = default;
  // Holds a snapshot: each page as the writes and drops of epochs up to `epoch` leave it. Only one
  // snapshot is held at a time.
  virtual void hold(std::uint64_t epoch) = 0;
  virtual void release() = 0;
  virtual std::unique_ptr<Mark> mark(MarkRequest request) = 0;
};

}  // namespace mtvm::memory

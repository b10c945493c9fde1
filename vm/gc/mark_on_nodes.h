#pragma once

// Marking on the nodes that hold the heap, while the program runs on. What is garbage in a snapshot
// stays garbage, so the program needs no barrier beyond the pager's copy of a page before a write.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "memory/space/paged_space.h"
#include "memory/store/marking.h"
#include "vm/attention.h"
#include "vm/gc/marker.h"
#include "vm/gc/roots.h"

namespace mtvm::vm {

// Every call may throw StoreError. None makes a reference.
class MarkOnNodes {
 public:
  // Takes the snapshot. Null if the heap's store cannot mark, or if there are too many roots in
  // spaces whose stores cannot. Adds the pages of roots that it had to read to `pages_fetched`.
  // Throws Interrupted, before any snapshot is taken, after Ctrl-C.
  static std::unique_ptr<MarkOnNodes> begin(memory::PagedSpace& heap, MarkedSpan span,
                                            const Roots& roots,
                                            std::span<const memory::MarkTask> loose_roots,
                                            Attention& attention, std::uint64_t& pages_fetched);

  // Sends about `bytes` more of the snapshot, and sets the nodes going once they have it all.
  void advance(std::uint64_t bytes);
  // Waits for the nodes to end. After Ctrl-C it throws Interrupted, and may be called again.
  void wait(Attention& attention);
  // After `wait`: ends the snapshot, and returns the bitmap, or nothing if the nodes could not make
  // it. Adds the pages that passed through this process to `pages_fetched`.
  std::optional<std::vector<std::uint64_t>> finish(std::uint64_t& pages_fetched);
  // Ends the snapshot.
  void cancel();

 private:
  void take_snapshot(memory::PagedSpace& space);

  std::vector<memory::PagedSpace*> snapshots_;  // The heap's comes first.
  memory::MarkRequest request_;
  std::vector<memory::PagedSpace*> root_spaces_;  // One for each of the request's root ranges.
  std::unique_ptr<memory::Mark> mark_;
};

}  // namespace mtvm::vm

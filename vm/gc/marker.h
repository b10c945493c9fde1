#pragma once

// The one marker. It runs on a node or in the evaluator, over whatever pages it is lent, and sets a
// bit for every granule of every object that it reaches. It trusts nothing that it reads.
//
// A task whose `detail` is zero is a pointer; its tag may be left out. Any other task is `detail`
// cells at `address`. A pointer's own bit is set as it becomes a task, so it becomes one only once.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/node/marker.h"
#include "vm/object.h"
#include "vm/spaces/heap/bitmap.h"

namespace mtvm::vm {

// The addresses that a mark covers. Bit 0 of its bitmap is the granule at `begin`.
struct MarkedSpan {
  std::uint64_t begin;
  std::uint64_t end;

  [[nodiscard]] std::uint64_t granules() const { return (end - begin) / granule_size; }
};

class HeapMarker final : public memory::Marker {
 public:
  HeapMarker(memory::SnapshotPages& pages, MarkedSpan span, std::span<std::uint64_t> bitmap);

  void add(std::span<const memory::MarkTask> tasks) override;
  bool run(std::size_t cells, std::vector<memory::MarkTask>& elsewhere) override;

  // For a caller whose pages come and go. `resume` takes back a task that `run` or `shed` gave out.
  void resume(memory::MarkTask task);
  // Gives up the older tasks if there are more than `most`.
  void shed(std::size_t most, std::vector<memory::MarkTask>& elsewhere);
  // Call when the answers of `pages` have changed.
  void forget_pages();

 private:
  struct KnownPage {
    std::uint64_t page;
    const std::uint64_t* cells;
  };

  class Walk;

  const std::uint64_t* find_page(std::uint64_t page);
  // Returns the top of the stack, with room above it for one step of marking.
  memory::MarkTask* make_room();

  memory::SnapshotPages& pages_;
  unsigned page_shift_;
  MarkedSpan span_;
  Bits marks_;
  std::vector<memory::MarkTask> stack_;
  std::size_t depth_ = 0;  // How much of `stack_` is in use.
  std::array<KnownPage, 512> known_pages_{};
};

}  // namespace mtvm::vm

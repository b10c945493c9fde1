#include "memory/node/server/fresh_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "memory/system/thread.h"

namespace mtvm::memory::node {
namespace {

// The quota does not count a spare, so it is at most this share of what the pool has taken.
constexpr std::size_t spare_divisor = 8;
// The smallest holds what one minor collection may evict.
constexpr std::size_t least_spare_bytes = std::size_t{4} << 20;
constexpr std::size_t most_spare_bytes = std::size_t{32} << 20;
// The thread yields to the node and to an evaluator on the same machine, but is not starved.
constexpr int toucher_niceness = 10;

}  // namespace

std::byte* FreshMemory::take(std::size_t bytes) {
  if (touched_.empty() && spare_ && spare_->is_touched) {
    touched_ = add_chunk(std::move(std::exchange(spare_, nullptr)->memory));
    // Its huge pages stay. A part that is given back and used again gets ordinary ones.
    madvise(touched_.data(), touched_.size(), MADV_NOHUGEPAGE);
  }
  if (!spare_ && taken_ / spare_divisor >= least_spare_bytes) prepare_spare();
  if (touched_.empty() && untouched_.empty()) {
    untouched_ = add_chunk(Mapping(chunks_.empty() ? 4 << 20 : 64 << 20));
  }
  std::span<std::byte>& source = touched_.empty() ? untouched_ : touched_;
  taken_ += bytes;
  return std::exchange(source, source.subspan(bytes)).data();
}

std::span<std::byte> FreshMemory::add_chunk(Mapping chunk) {
  const Mapping& added = chunks_.emplace_back(std::move(chunk));
  return {added.data(), added.size()};
}

void FreshMemory::prepare_spare() {
  spare_ =
      std::make_shared<Spare>(std::min(std::bit_floor(taken_ / spare_divisor), most_spare_bytes));
  madvise(spare_->memory.data(), spare_->memory.size(), MADV_HUGEPAGE);
  try {
    start_thread_without_signals([spare = spare_] {
      // On Linux, niceness belongs to a thread.
      setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + toucher_niceness);
      const auto step = static_cast<std::size_t>(getpagesize());
      for (std::size_t offset = 0; offset < spare->memory.size(); offset += step) {
        spare->memory.data()[offset] = {};
      }
      spare->is_touched = true;
    }).detach();
  } catch (const OutOfMemory&) {
    // This spare is never ready, so the pool goes on with ordinary pages.
  }
}

}  // namespace mtvm::memory::node

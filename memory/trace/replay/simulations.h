#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "memory/trace/replay/batches.h"
#include "policies/opt.h"
#include "policies/policy.h"
#include "policies/stack_distances.h"

namespace mtvm::memory::trace {

// What a trace with more than Detail::pages adds to a count of faults.
struct Traffic {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t collector_faults = 0;
};

struct Counts {
  std::uint64_t faults = 0;
  std::optional<Traffic> traffic{};
};

// One online policy with one number of frames.
class Simulation : public BatchConsumer {
 public:
  [[nodiscard]] virtual Counts counts() const = 0;
};

std::unique_ptr<Simulation> simulate(std::unique_ptr<policies::Policy> policy);

// LRU with every number of frames at once.
class LruCurve final : public BatchConsumer {
 public:
  void consume(const Batch& batch) override;
  // Call once, after the last batch.
  void finish();
  [[nodiscard]] Counts counts(std::uint64_t frames) const;

 private:
  void count_write_back(std::uint32_t page, std::uint32_t depth);

  // Until `finish`, entry n is how much each count changes from n - 1 frames to n.
  struct Level {
    std::uint64_t faults = 0;
    Traffic traffic;
  };

  policies::StackDistances distances_;
  std::vector<Level> levels_;
  // The fewest frames with which each page is now dirty: with fewer, it has been written back
  // (Thompson and Smith, 1989).
  std::vector<std::uint32_t> dirty_from_;
  bool detailed_ = false;
};

// Collects what OPT needs. OPT minimises faults alone, and equally good choices differ in their
// writes, so it reports no traffic.
class Future final : public BatchConsumer {
 public:
  void consume(const Batch& batch) override { uses_.append(batch.references, batch.number_limit); }
  [[nodiscard]] Counts counts(std::uint64_t frames) const {
    return {policies::Opt(uses_, frames).run()};
  }

 private:
  policies::NextUses uses_;
};

}  // namespace mtvm::memory::trace

#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "memory/trace/replay/batches.h"
#include "memory/trace/replay/counts.h"
#include "policies/registry.h"

namespace mtvm::memory::trace {

struct Combination {
  const policies::PolicyKind* policy;  // Null for OPT.
  std::uint64_t frames;                // At least 1.
};

struct ReplayOptions {
  unsigned threads = 1;
  std::function<void(double)> progress{};  // Hears the share that is done.
  BatchConsumer* observer = nullptr;       // Also gets the stream, once.
};

struct Replay {
  Stream stream;
  Totals totals;
  std::vector<Counts> counts;  // For each combination.
  std::string warning;
};

// How many times `replay` will open the trace. Each simulation has a table as large as the
// footprint, so only so many run together.
std::size_t passes_needed(std::span<const Combination> combinations);

// Throws TraceError, and then nothing has been counted.
Replay replay(const std::function<std::unique_ptr<Reader>()>& open,
              std::span<const Combination> combinations, const ReplayOptions& options = {});

}  // namespace mtvm::memory::trace

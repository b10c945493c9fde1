#pragma once

#include <memory>

#include "memory/trace/replay/batches.h"
#include "memory/trace/replay/counts.h"
#include "policies/policy.h"

namespace mtvm::memory::trace {

// One online policy with one number of frames.
class Simulation : public BatchConsumer {
 public:
  [[nodiscard]] virtual Counts counts() const = 0;
};

std::unique_ptr<Simulation> simulate(std::unique_ptr<policies::Policy> policy);

}  // namespace mtvm::memory::trace

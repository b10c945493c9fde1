#pragma once

#include <cstdint>
#include <optional>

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

}  // namespace mtvm::memory::trace

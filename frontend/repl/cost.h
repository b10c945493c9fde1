#pragma once

#include <string>

#include "frontend/statistics/statistics.h"

namespace mtvm::frontend {

// The machine's counters on either side of an entry.
struct Cost {
  Statistics before;
  Statistics after;
  bool was_observed = false;
};

// What `,stats` shows. It leaves out the figures that were not being counted.
std::string format_counts(const Cost& cost);
// What `,time` shows.
std::string format_times(const Cost& cost, double real_seconds, double processor_seconds);

}  // namespace mtvm::frontend

#pragma once

#include "policies/policy.h"

namespace mtvm::policies {

// A hash whose high bits index a table. One multiplication alone spreads a run of pages perfectly
// but piles up some strides, so the product's halves are folded and multiplied again.
constexpr std::uint64_t scatter(PageId page) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const std::uint64_t product = number(page) * golden_ratio;
  return (product ^ (product >> 32U)) * golden_ratio;
}

}  // namespace mtvm::policies

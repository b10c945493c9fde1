#pragma once

#include <cstdint>

#include "policies/policy.h"

namespace mtvm::memory {

// A page's number within its space: its address divided by the page size.
using policies::PageId;

struct PageRange {
  PageId first{};
  std::uint64_t count = 0;
};

}  // namespace mtvm::memory

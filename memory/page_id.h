#pragma once

#include <cstdint>

namespace mtvm::memory {

// A page's number within its space: its address divided by the page size.
enum class PageId : std::uint64_t {};

constexpr std::uint64_t number_of(PageId page) { return static_cast<std::uint64_t>(page); }

struct PageRange {
  PageId first{};
  std::uint64_t count = 0;
};

}  // namespace mtvm::memory

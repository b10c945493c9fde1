#pragma once

// Arrays that may span pages. A run is the part of such an array that lies in one page, which is as
// much as one pointer can reach. Whatever takes a run may fault, and so invalidates earlier ones.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "memory/pager.h"

namespace mtvm::memory {

// Steps through `count` elements a run at a time, for reading if Element is const and otherwise for
// writing. No element may straddle a page.
template <class Element>
class PageRuns {
 public:
  static constexpr Access access = std::is_const_v<Element> ? Access::read : Access::write;

  PageRuns(Pager& pager, std::uint64_t address, std::uint64_t count)
      : pager_(pager), address_(address), left_(count) {}

  [[nodiscard]] bool has_more() const { return left_ != 0; }
  // Where the next run starts, and how many elements it has. Neither touches a page.
  [[nodiscard]] std::uint64_t address() const { return address_; }
  [[nodiscard]] std::uint64_t next_size() const {
    return std::min<std::uint64_t>(left_, pager_.bytes_left_in_page(address_) / sizeof(Element));
  }

  [[gnu::always_inline]] std::span<Element> next() { return take(next_size()); }
  // Takes only the first `size` elements of the next run.
  [[gnu::always_inline]] std::span<Element> take(std::uint64_t size) {
    const std::uint64_t bytes = size * sizeof(Element);
    std::byte* first = pager_.translate<access>(address_, (bytes + cell_size - 1) / cell_size);
    address_ += bytes;
    left_ -= size;
    return {reinterpret_cast<Element*>(first), size};
  }

 private:
  Pager& pager_;
  std::uint64_t address_;
  std::uint64_t left_;
};

// Where `address` is if accessing it now would not miss, and otherwise null. This is not a
// reference, so use it only to plan an access or to prefetch.
template <Access access>
const std::byte* find_mapped(const Pager& pager, std::uint64_t address) {
  const std::uintptr_t entry = pager.table<access>()[address >> pager.page_shift()];
  return entry == 0 ? nullptr : reinterpret_cast<const std::byte*>(entry + address);
}

// Whether accessing `address` now might invalidate other pointers into its space.
template <Access access>
bool may_miss(const Pager& pager, std::uint64_t address) {
  return !pager.is_previewed() && find_mapped<access>(pager, address) == nullptr;
}

inline void read_runs(Pager& pager, std::uint64_t from, std::span<std::byte> to) {
  for (PageRuns<const std::byte> runs(pager, from, to.size()); runs.has_more();) {
    const std::span run = runs.next();
    std::memcpy(to.data(), run.data(), run.size());
    to = to.subspan(run.size());
  }
}

inline void write_runs(Pager& pager, std::uint64_t to, std::span<const std::byte> from) {
  for (PageRuns<std::byte> runs(pager, to, from.size()); runs.has_more();) {
    const std::span run = runs.next();
    std::memcpy(run.data(), from.data(), run.size());
    from = from.subspan(run.size());
  }
}

template <class Word>
requires(sizeof(Word) == cell_size) void fill_cells(Pager& pager, std::uint64_t address,
                                                    std::uint64_t count, Word word) {
  for (PageRuns<Word> runs(pager, address, count); runs.has_more();) {
    // At -O2 only a loop of known length becomes vector stores. Filling whole groups first nearly
    // halves the time of `make-vector` of 1,000 elements.
    constexpr std::size_t group = 8;
    std::span<Word> rest = runs.next();
    for (; rest.size() >= group; rest = rest.subspan(group)) {
#pragma GCC unroll 8
      for (std::size_t index = 0; index < group; ++index) rest[index] = word;
    }
    std::ranges::fill(rest, word);
  }
}

}  // namespace mtvm::memory

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vm/object.h"

namespace mtvm::vm {

struct CellRange {
  HeapAddress first;
  std::uint64_t count;

  [[nodiscard]] HeapAddress end() const { return first + count * cell_size; }
};

// The old cells that may point at young objects.
class RememberedSet {
 public:
  void add(CellRange cells) {
    if (!ranges_.empty() && ranges_.back().end() == cells.first) {
      ranges_.back().count += cells.count;
      return;
    }
    if (ranges_.size() >= merge_at_) [[unlikely]] {
      merge();
    }
    ranges_.push_back(cells);
  }
  [[nodiscard]] std::span<const CellRange> ranges() const { return ranges_; }
  // Puts the ranges in order of their first cells. They may still overlap.
  void sort();
  void clear();

 private:
  // One primitive may remember the same cells again and again, with no safe point in between.
  static constexpr std::size_t first_merge = std::size_t{1} << 17;

  void merge();
  void radix_sort();

  std::vector<CellRange> ranges_;
  std::vector<CellRange> scratch_;  // For `radix_sort`.
  std::size_t merge_at_ = first_merge;
};

}  // namespace mtvm::vm

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "memory/page_id.h"

namespace mtvm::memory::trace {

// Numbers a trace's pages 0, 1, 2... as they first appear, so that everything downstream indexes
// arrays and each reference is hashed once, however many simulations there are.
class PageNumbering {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  // These throw TraceError past 2^32 - 1 pages.
  std::uint32_t number_of(PageId page);
  void number_all(std::span<const PageId> pages, std::uint32_t* numbers);

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};
  static constexpr unsigned initial_bits = 10;

  struct [[gnu::packed]] Slot {
    PageId page{};
    std::uint32_t number = vacant;
  };

  Slot& probe(PageId page);
  void grow();

  // Open addressing with linear probing. With std::unordered_map, FIFO took 2.3 times as long in
  // scripts/bench-replay.
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << initial_bits);
  unsigned shift_ = 64 - initial_bits;
  std::size_t size_ = 0;
};

// Numbers texts 0, 1, 2... as they first appear. It keeps each of them, so that two texts with one
// hash are never taken for the same.
class TextNumbering {
 public:
  // Throws as PageNumbering does.
  std::uint32_t number_of(std::string_view text);

  [[nodiscard]] std::size_t size() const { return hashes_.size(); }
  [[nodiscard]] std::string_view text_of(std::size_t number) const {
    return std::string_view(texts_).substr(starts_[number], starts_[number + 1] - starts_[number]);
  }

 private:
  PageNumbering hashes_;
  std::string texts_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace mtvm::memory::trace

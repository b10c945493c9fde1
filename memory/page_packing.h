#pragma once

// A *packed* page is a page as it travels to a node or to Redis, and as they keep it. If it is as
// long as a page, it is the page itself. Otherwise it is compressed: one byte that gives its
// PageArrangement, and then an LZ4 block.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace mtvm::memory {

// The order in which a page's bytes are given to LZ4.
enum class PageArrangement : std::uint8_t {
  plain,  // This suits text, and objects that repeat whole.
  // The first byte of every 16, then the second, and so on. Neighbouring pairs differ in only a few
  // of their bytes, so lists come out half as long as in the plain order.
  planes,
};

// Packs and unpacks the pages of one space. It takes no memory until it meets a compressed page.
class PagePacker {
 public:
  explicit PagePacker(std::size_t page_size) : page_size_(page_size) {}

  // The result is the page itself if compression would save little. Otherwise it is good until the
  // next `pack`.
  std::span<const std::byte> pack(const std::byte* page);
  // Returns false if the bytes are no packed page. They need not be trusted.
  [[nodiscard]] bool unpack(std::span<const std::byte> packed, std::byte* page);

 private:
  std::span<const std::byte> pack_as(PageArrangement arrangement, const std::byte* page);

  std::size_t page_size_;
  std::vector<std::byte> planes_;
  // These two are indexed by PageArrangement.
  std::array<std::vector<std::byte>, 2> results_;
  std::array<std::size_t, 2> recent_sizes_{};
  std::uint64_t pages_packed_ = 0;
};

}  // namespace mtvm::memory

#include "memory/page_packing.h"

#include <lz4.h>

#include <cstring>

#include "memory/options.h"

namespace mtvm::memory {
namespace {

constexpr std::size_t plane_count = 16;
constexpr std::size_t square_size = plane_count * plane_count;
static_assert(min_page_size % square_size == 0);

// Transposes a square of 16 by 16 bytes, whose rows lie the given strides apart. Interleaving the
// upper and lower halves of the rows four times does that. Blosc can split a page into planes too,
// but on pages of 4 KiB it packs at a third of the speed, and less tightly.
void transpose(const std::byte* from, std::size_t from_stride, std::byte* to,
               std::size_t to_stride) {
  using Row [[gnu::vector_size(plane_count)]] = std::uint8_t;
  constexpr std::size_t half = plane_count / 2;
  std::array<Row, plane_count> rows;
#pragma GCC unroll 16
  for (std::size_t row = 0; row < plane_count; ++row) {
    std::memcpy(&rows[row], from + row * from_stride, sizeof(Row));
  }
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    const std::array<Row, plane_count> before = rows;
#pragma GCC unroll 8
    for (std::size_t row = 0; row < half; ++row) {
      rows[2 * row] =
          __builtin_shufflevector(before[row], before[row + half],  //
                                  0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      rows[2 * row + 1] =
          __builtin_shufflevector(before[row], before[row + half],  //
                                  8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
  }
#pragma GCC unroll 16
  for (std::size_t row = 0; row < plane_count; ++row) {
    std::memcpy(to + row * to_stride, &rows[row], sizeof(Row));
  }
}

void split_into_planes(const std::byte* page, std::span<std::byte> planes) {
  for (std::size_t offset = 0; offset < planes.size(); offset += square_size) {
    transpose(page + offset, plane_count, &planes[offset / plane_count],
              planes.size() / plane_count);
  }
}

void join_planes(std::span<const std::byte> planes, std::byte* page) {
  for (std::size_t offset = 0; offset < planes.size(); offset += square_size) {
    transpose(&planes[offset / plane_count], planes.size() / plane_count, page + offset,
              plane_count);
  }
}

}  // namespace

// Pages of one kind come in long runs. So only a sample of them is packed both ways, and the rest
// in the way that has lately been shorter.
std::span<const std::byte> PagePacker::pack(const std::byte* page) {
  constexpr std::uint64_t pages_per_sample = 31;  // A prime does not fall in step with the data.
  auto& [plain_sizes, planes_sizes] = recent_sizes_;
  if (pages_packed_++ % pages_per_sample != 0) {
    return pack_as(plain_sizes < planes_sizes ? PageArrangement::plain : PageArrangement::planes,
                   page);
  }
  const std::span<const std::byte> plain = pack_as(PageArrangement::plain, page);
  const std::span<const std::byte> planes = pack_as(PageArrangement::planes, page);
  plain_sizes = plain_sizes / 2 + plain.size();
  planes_sizes = planes_sizes / 2 + planes.size();
  return plain.size() < planes.size() ? plain : planes;
}

std::span<const std::byte> PagePacker::pack_as(PageArrangement arrangement, const std::byte* page) {
  const std::byte* source = page;
  if (arrangement == PageArrangement::planes) {
    planes_.resize(page_size_);
    split_into_planes(page, planes_);
    source = planes_.data();
  }
  // A smaller saving than this would not repay the time to unpack the page.
  std::vector<std::byte>& result = results_[static_cast<std::size_t>(arrangement)];
  result.resize(page_size_ - page_size_ / 16);
  result[0] = static_cast<std::byte>(arrangement);
  const int size = LZ4_compress_default(
      reinterpret_cast<const char*>(source), reinterpret_cast<char*>(&result[1]),
      static_cast<int>(page_size_), static_cast<int>(result.size() - 1));
  if (size == 0) return {page, page_size_};
  return std::span(result).first(1 + size);
}

bool PagePacker::unpack(std::span<const std::byte> packed, std::byte* page) {
  if (packed.empty() || packed.size() > page_size_) return false;
  if (packed.size() == page_size_) {
    std::memcpy(page, packed.data(), page_size_);
    return true;
  }
  const auto decompress_to = [&, size = static_cast<int>(page_size_)](std::byte* target) {
    return LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data() + 1),
                               reinterpret_cast<char*>(target), static_cast<int>(packed.size() - 1),
                               size) == size;
  };
  const auto arrangement = static_cast<PageArrangement>(packed[0]);
  if (arrangement == PageArrangement::plain) return decompress_to(page);
  planes_.resize(page_size_);
  if (arrangement != PageArrangement::planes || !decompress_to(planes_.data())) return false;
  join_planes(planes_, page);
  return true;
}

}  // namespace mtvm::memory

#include "memory/node/server/session_pages.h"

#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "memory/node/server/unpacked_pages.h"

namespace mtvm::memory::node {
namespace {

using Packed = std::vector<std::byte>;

Packed contents_of(const SessionPages& pages, StoredPage stored) {
  Packed whole;
  if (!stored) return whole;
  for (const Bytes piece : pages.shelves().pieces(stored)) {
    whole.insert(whole.end(), piece.begin(), piece.end());
  }
  return whole;
}

TEST_CASE("session pages: packed pages of every size are kept, and take only their own room") {
  constexpr std::size_t page_size = 4096;
  constexpr std::uint64_t page_count = 2048;
  Quota quota(1 << 30, [] {});
  SessionPages pages(page_size, quota);
  std::map<std::uint64_t, Packed> current;
  std::mt19937_64 random(1);
  // Each round has sizes of its own, so room that could not pass between shelves would add up.
  for (std::uint64_t epoch = 1; epoch <= 8; ++epoch) {
    pages.hold(epoch - 1);
    std::map<std::uint64_t, Packed> snapshot = current;
    for (int change = 0; change < 4000; ++change) {
      const std::uint64_t page = random() % page_count;
      if (random() % 16 == 0) {
        pages.drop(page, page + 3, epoch);
        current.erase(current.lower_bound(page), current.lower_bound(page + 3));
      } else {
        Packed& packed = current[page];
        packed.resize(std::min(page_size, (9 - epoch) * 540 - random() % 540));
        std::ranges::generate(
            packed, [next = random()]() mutable { return static_cast<std::byte>(next += 7); });
        pages.write(page, epoch, packed);
      }
    }
    REQUIRE(pages.count() == current.size());
    std::uint64_t bytes = 0;
    for (const auto& [page, packed] : current) {
      REQUIRE((contents_of(pages, pages.current().find(page)) == packed));
      bytes += packed.size();
    }
    for (std::uint64_t page = 0; page < page_count; ++page) {
      REQUIRE((contents_of(pages, pages.find_in_snapshot(page)) == snapshot[page]));
    }
    pages.release();
    pages.pool().cool_all();
    CHECK(quota.used() > bytes);
    CHECK(quota.used() < bytes + page_count * (128 + sizeof(StoredPage)) + 32 * page_size);
  }
}

TEST_CASE("session pages: a mark keeps unpacked only the pages that it returns to") {
  constexpr std::size_t page_size = 4096;
  constexpr std::uint64_t page_count = 1000;
  Quota quota(8 << 20, [] {});
  UnpackedPages unpacked(page_size, quota, [] {});
  PagePacker packer(page_size);
  const Bytes packed = packer.pack(Packed(page_size).data());
  const auto count_unpackings = [&](bool again) {
    int count = 0;
    for (std::uint64_t page = 0; page < page_count; ++page) {
      if (unpacked.find(page) != nullptr) continue;
      unpacked.add(page, {packed.first(3), packed.subspan(3)}, again);
      ++count;
    }
    return count;
  };
  count_unpackings(false);
  CHECK(quota.used() == 0);
  count_unpackings(true);
  count_unpackings(true);
  CHECK(count_unpackings(true) == 0);

  const Charge writes(quota, 7 << 19);
  unpacked.shrink_if_node_is_full();
  CHECK(quota.used() == 7 << 19);
}

}  // namespace
}  // namespace mtvm::memory::node

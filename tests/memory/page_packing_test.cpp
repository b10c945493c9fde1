#include "memory/page_packing.h"

#include <catch2/catch.hpp>
#include <random>

#include "memory/options.h"

namespace mtvm::memory {
namespace {

using PageBytes = std::vector<std::byte>;

template <class Cell>
PageBytes page_of(std::size_t size, Cell cell) {
  std::vector<std::uint64_t> cells(size / 8);
  for (std::size_t index = 0; index < cells.size(); ++index) cells[index] = cell(index);
  const auto bytes = std::as_bytes(std::span(cells));
  return {bytes.begin(), bytes.end()};
}

// Pairs, each with a random number of 24 bits and a pointer to the next.
PageBytes list_page(std::size_t size) {
  std::mt19937_64 random(1);
  return page_of(size, [&](std::size_t index) {
    return index % 2 == 0 ? random() >> 40 : 0x4000'0009 + index * 8;
  });
}

PageBytes packed_and_checked(PagePacker& packer, const PageBytes& page) {
  const auto packed = packer.pack(page.data());
  PageBytes back(page.size());
  REQUIRE(PagePacker(page.size()).unpack(packed, back.data()));
  REQUIRE((back == page));
  return {packed.begin(), packed.end()};
}

TEST_CASE("packing: lists shrink, and noise travels as it is") {
  const std::size_t size = GENERATE(as<std::size_t>{}, min_page_size, 4096, max_page_size);
  PagePacker packer(size);
  CHECK(packed_and_checked(packer, list_page(size)).size() <
        size / (size == min_page_size ? 2 : 4));
  std::mt19937_64 random(1);
  const PageBytes noise = page_of(size, [&](std::size_t /*index*/) { return random(); });
  CHECK((packed_and_checked(packer, noise) == noise));
}

TEST_CASE("packing: the arrangement follows the data") {
  std::mt19937_64 random(1);
  const PageBytes repeats =
      page_of(4096, [words = std::array{random(), random(), random()},
                     &random](std::size_t /*index*/) { return words[random() % 3]; });
  PagePacker packer(4096);
  const auto settles_on = [&](const PageBytes& page) {
    for (int count = 0; count < 100; ++count) packed_and_checked(packer, page);
    return static_cast<PageArrangement>(packed_and_checked(packer, page)[0]);
  };
  CHECK(settles_on(list_page(4096)) == PageArrangement::planes);
  CHECK(settles_on(repeats) == PageArrangement::plain);
  CHECK(settles_on(list_page(4096)) == PageArrangement::planes);
}

TEST_CASE("packing: a damaged page is refused, or stays within its buffer") {
  constexpr std::size_t size = 1024;
  PagePacker packer(size);
  const PageBytes good = packed_and_checked(packer, list_page(size));
  const PageBytes guard(64, std::byte{0x5a});
  PageBytes target(size);
  target.insert(target.end(), guard.begin(), guard.end());
  for (std::size_t length = 0; length < good.size(); ++length) {
    REQUIRE_FALSE(packer.unpack(std::span(good).first(length), target.data()));
    PageBytes damaged = good;
    damaged[length] ^= std::byte{0xff};
    const bool is_accepted = packer.unpack(damaged, target.data());
    REQUIRE((length > 0 || !is_accepted));
  }
  CHECK_FALSE(packer.unpack(PageBytes(size + 1), target.data()));
  CHECK(std::ranges::equal(std::span(target).subspan(size), guard));
}

}  // namespace
}  // namespace mtvm::memory

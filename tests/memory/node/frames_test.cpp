#include "memory/node/frames.h"

#include <array>
#include <catch2/catch.hpp>

namespace mtvm::memory::node {
namespace {

std::vector<std::byte> sample_frame() {
  net::ByteQueue frame;
  const std::array<std::uint64_t, 2> words{5, 6};
  put_gathered_frame(frame, Message::drop, 3, std::array{bytes_of(words[0]), bytes_of(words[1])},
                     4);
  return {frame.bytes().begin(), frame.bytes().end()};
}

TEST_CASE("a frame is taken only when all of it has come") {
  net::ByteQueue input;
  for (const std::byte byte : sample_frame()) {
    REQUIRE_FALSE(take_frame(input, max_payload));
    input.append({&byte, 1});
  }
  Frame frame = take_frame(input, max_payload).value_or(Frame{});
  CHECK(frame.message == Message::drop);
  CHECK(frame.argument == 3);
  CHECK(frame.sequence == 4);
  CHECK(frame.payload.take_all<std::uint64_t>() == std::vector<std::uint64_t>{5, 6});
  CHECK(input.empty());
}

TEST_CASE("any flipped bit of a frame is noticed") {
  for (std::size_t bit = 0; bit < sample_frame().size() * 8; ++bit) {
    std::vector<std::byte> damaged = sample_frame();
    damaged[bit / 8] ^= std::byte{1} << bit % 8;
    net::ByteQueue input;
    input.append(damaged);
    REQUIRE_THROWS_WITH(take_frame(input, max_payload), Catch::Contains("damaged"));
  }
}

}  // namespace
}  // namespace mtvm::memory::node

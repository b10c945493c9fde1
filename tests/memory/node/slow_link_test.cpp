#include "memory/node/server/slow_link.h"

#include <catch2/catch.hpp>

namespace mtvm::memory::node {
namespace {

using namespace std::chrono_literals;

// Two connections on a link of a million bytes a second with 5 ms added, in simulated time.
struct SlowLinkFixture {
  void exchange(std::size_t connection, int count, std::size_t request, std::size_t reply) {
    for (; count > 0; --count) {
      lines[connection].entrance().append(std::vector<std::byte>(reply));
      lines[connection].admit(request, now);
    }
  }

  // Returns the milliseconds after which each connection had all its replies.
  std::array<double, 2> finish(net::Duration tick = 10us) {
    std::array<double, 2> finished{};
    for (bool is_busy = true; std::exchange(is_busy, false); now += tick) {
      for (std::size_t index = 0; index < lines.size(); ++index) {
        if (lines[index].next_wake().value_or(now + 1s) <= now) {
          lines[index].advance(arrived, now);
          finished[index] = net::to_seconds(now.time_since_epoch()) * 1000;
        }
        is_busy = is_busy || lines[index].next_wake().has_value();
      }
    }
    return finished;
  }

  SlowLink link{5ms, 1e6};
  std::array<DelayLine, 2> lines{DelayLine(link), DelayLine(link)};
  net::ByteQueue arrived;
  net::Clock::time_point now{};
};

TEST_CASE_METHOD(SlowLinkFixture, "slow link: an exchange takes both transfers and the delay") {
  exchange(0, 1, 1000, 2000);
  CHECK(finish()[0] == Approx(8).margin(0.02));
  CHECK(arrived.size() == 2000);
}

TEST_CASE_METHOD(SlowLinkFixture, "slow link: it is full duplex") {
  exchange(0, 100, 1000, 1);
  exchange(1, 100, 1, 1000);
  const auto [writer, reader] = finish();
  CHECK(std::max(writer, reader) == Approx(105).margin(3));
}

TEST_CASE_METHOD(SlowLinkFixture, "slow link: connections share it, and take turns") {
  exchange(0, 100, 1, 1000);
  exchange(1, 10, 1, 1000);
  const auto [long_one, short_one] = finish();
  CHECK(long_one == Approx(115).margin(0.1));
  CHECK(short_one == Approx(25).margin(1.1));
}

TEST_CASE_METHOD(SlowLinkFixture, "slow link: late timers cost no bandwidth") {
  exchange(0, 100, 1, 1000);
  CHECK(finish(3ms)[0] == Approx(105).margin(3.1));
}

}  // namespace
}  // namespace mtvm::memory::node

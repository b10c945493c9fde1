#include "memory/store/link_gauge.h"

#include <catch2/catch.hpp>
#include <random>

namespace mtvm::memory {
namespace {

// An evaluator that keeps a window of batches under way on a simulated link, in simulated time.
struct GaugedLink {
  // Returns the share of the batches that were made while the link counted as slow.
  double run(int batches) {
    int while_slow = 0;
    for (int batch = 0; batch < batches; ++batch) {
      if (under_way.size() == window) {
        const net::Clock::time_point began = now;
        if (under_way.front() > now)
          now = under_way.front() + std::chrono::microseconds(random() % 50);
        gauge.note_wait(last_ticket + 1 - window, began, now);
        under_way.pop_front();
      }
      now += net::from_seconds(static_cast<double>(batch_bytes) / 8e9);
      while_slow += gauge.is_slow() ? 1 : 0;
      gauge.note_request(++last_ticket, batch_bytes, now, now);
      free_from = std::max(free_from, now) +
                  net::from_seconds(static_cast<double>(batch_bytes) * 8e-9 / gigabits +
                                    (last_ticket % 8 == 0 ? stall_seconds : 0));
      under_way.push_back(free_from + net::from_seconds(latency_seconds));
    }
    return static_cast<double>(while_slow) / batches;
  }

  double gigabits = 50;
  double latency_seconds = 10e-6;
  double stall_seconds = 0;  // Of the server, at every eighth batch.
  std::uint64_t batch_bytes = 256 << 10;
  std::size_t window = 8;

  LinkGauge gauge{};
  std::minstd_rand random{};
  Ticket last_ticket = 0;
  net::Clock::time_point now{};
  net::Clock::time_point free_from{};
  std::deque<net::Clock::time_point> under_way{};
};

TEST_CASE("gauge: a narrow link is found slow, at any latency") {
  GaugedLink link{.gigabits = GENERATE(0.1, 1.0), .latency_seconds = GENERATE(10e-6, 200e-6, 1e-3)};
  link.batch_bytes = GENERATE(64 << 10, 256 << 10);
  CHECK(link.run(2000) > 0.97);
}

TEST_CASE("gauge: neither latency nor a server's stalls make a link slow") {
  GaugedLink link{.latency_seconds = GENERATE(10e-6, 200e-6, 1e-3, 20e-3),
                  .stall_seconds = GENERATE(0.0, 4e-3)};
  link.batch_bytes = GENERATE(4 << 10, 32 << 10, 256 << 10);
  link.window = GENERATE(1, 4, 16);
  CHECK(link.run(2000) == 0);
}

TEST_CASE("gauge: an answer that comes while the sender is put aside does not hide the latency") {
  GaugedLink link{.latency_seconds = 1e-3, .window = 1};
  const net::Clock::time_point resumed = link.now + std::chrono::milliseconds(3);
  link.gauge.note_request(++link.last_ticket, 4096, link.now, resumed);
  link.gauge.note_wait(link.last_ticket, resumed, resumed);
  link.now = resumed;
  CHECK(link.run(100) == 0);
}

TEST_CASE("gauge: the verdict follows a link that changes") {
  GaugedLink link;
  CHECK(link.run(100) == 0);
  link.gigabits = 5;
  CHECK(link.run(1000) > 0.97);
  link.gigabits = 50;
  link.run(1100);
  CHECK(link.run(100) == 0);
}

}  // namespace
}  // namespace mtvm::memory

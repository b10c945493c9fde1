#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "memory/net/deadline.h"
#include "memory/node/protocol.h"

namespace mtvm::memory::node {

// Counts the bytes that pass one way, in all and lately. It needs no timer, so an idle node sleeps.
class TrafficMeter {
 public:
  void add(std::uint64_t bytes, net::Clock::time_point now) {
    const Second second = std::chrono::floor<std::chrono::seconds>(now);
    Tally& tally = tallies_[second.time_since_epoch().count() % tallies_.size()];
    if (tally.second != second) tally = {second, 0};
    tally.bytes += bytes;
    total_ += bytes;
  }

  [[nodiscard]] TrafficFigures figures(net::Clock::time_point now) const {
    const Second first =
        std::chrono::floor<std::chrono::seconds>(now) - std::chrono::seconds(tallies_.size() - 1);
    double recent = 0;
    for (const Tally& tally : tallies_) {
      if (tally.second >= first) recent += static_cast<double>(tally.bytes);
    }
    return {total_, static_cast<std::uint64_t>(recent / net::to_seconds(now - first))};
  }

 private:
  using Second = std::chrono::time_point<net::Clock, std::chrono::seconds>;
  struct Tally {
    Second second;
    std::uint64_t bytes;
  };

  std::uint64_t total_ = 0;
  std::array<Tally, 3> tallies_{};  // For the present second and the two before it.
};

}  // namespace mtvm::memory::node

#include "memory/store/link_gauge.h"

#include <algorithm>

namespace mtvm::memory {
namespace {

constexpr double compressed_bytes_per_second = 2.5e9;
// Waking up varies by about this much, and a distant link by a part of its latency besides.
constexpr std::chrono::microseconds jitter{60};
// The time that fewer bytes than this take to pass is lost in the jitter.
constexpr std::uint64_t least_telling_bytes = 8 << 10;
// A wait counts for no more than this, so that a few stalls cannot make a link seem slow.
constexpr std::uint64_t most_evidence_of_a_wait = 256 << 10;
constexpr std::uint64_t enough_evidence = 8 * most_evidence_of_a_wait;
// Finding out again that a link is slow sends a few MiB uncompressed, which is little beside this.
constexpr std::uint64_t verdict_bytes = 256 << 20;

}  // namespace

void LinkGauge::note_request(Ticket ticket, std::uint64_t bytes, net::Clock::time_point began,
                             net::Clock::time_point ended) {
  requests_.push_back({ticket, bytes, began, ended});
  slow_for_bytes_ -= std::min(slow_for_bytes_, bytes);
}

void LinkGauge::note_wait(Ticket ticket, net::Clock::time_point began,
                          net::Clock::time_point ended) {
  std::uint64_t bytes = 0;
  Request last{};
  for (; !requests_.empty() && requests_.front().ticket <= ticket; requests_.pop_front()) {
    last = requests_.front();
    bytes += last.bytes;
  }
  if (bytes == 0) return;
  latency_ = std::min(latency_, ended - last.began);
  if (bytes < least_telling_bytes) return;

  const net::Duration passing = ended - std::max(began, last.ended + latency_);
  const net::Duration compressing =
      net::from_seconds(static_cast<double>(bytes) / compressed_bytes_per_second);
  const std::uint64_t weight = std::min(bytes, most_evidence_of_a_wait);
  if (passing <= compressing + jitter + latency_ / 4) {
    evidence_ -= std::min(evidence_, weight);
  } else if ((evidence_ += weight) >= enough_evidence) {
    evidence_ = 0;
    slow_for_bytes_ = verdict_bytes;
  }
}

}  // namespace mtvm::memory

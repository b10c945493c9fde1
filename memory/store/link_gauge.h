#pragma once

#include <cstdint>
#include <deque>

#include "memory/net/deadline.h"
#include "memory/store/store.h"

namespace mtvm::memory {

// Decides `--compress auto`: whether the link to a remote store is so slow that the evaluator waits
// longer for its pages than it would take to compress them.
//
// Compression shortens only the time that bytes take to pass, so the part of each wait that latency
// explains is left out. The latency is the quickest answer to any request so far. A wait is *long*
// if the rest of it exceeds the cost of compressing the pages that it waited for. The link counts
// as slow once long waits have outweighed the others for a while, which a server that stalls now
// and then does not achieve. That verdict runs out unless further long waits renew it.
//
// Sizes are those of whole pages, however they travelled.
class LinkGauge {
 public:
  // The times are those at which the call that made the request began and ended. The request left
  // at some time between, and on a busy machine it may even have been answered.
  void note_request(Ticket ticket, std::uint64_t bytes, net::Clock::time_point began,
                    net::Clock::time_point ended);
  // The wait is taken to have been for every earlier request too, as a server answers in order.
  void note_wait(Ticket ticket, net::Clock::time_point began, net::Clock::time_point ended);

  [[nodiscard]] bool is_slow() const { return slow_for_bytes_ > 0; }

 private:
  struct Request {
    Ticket ticket;
    std::uint64_t bytes;
    net::Clock::time_point began;
    net::Clock::time_point ended;
  };

  std::deque<Request> requests_;  // Those that have not been waited for.
  net::Duration latency_ = net::Duration::max();
  std::uint64_t evidence_ = 0;  // In bytes.
  std::uint64_t slow_for_bytes_ = 0;
};

}  // namespace mtvm::memory

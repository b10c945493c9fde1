#include "memory/net/waiting.h"

#include <sys/eventfd.h>

#include <cerrno>
#include <vector>

#include "memory/net/socket.h"

namespace mtvm::memory::net {

Cancellation::Cancellation() : event_(checked(eventfd(0, EFD_CLOEXEC))) {}

void Cancellation::cancel() { eventfd_write(event_.get(), 1); }

bool await(std::span<const pollfd> sockets, const Deadline& deadline) {
  std::vector<pollfd> all(sockets.begin(), sockets.end());
  // `poll` skips a negative descriptor.
  all.push_back(
      {deadline.cancellation != nullptr ? deadline.cancellation->descriptor() : -1, POLLIN, 0});
  do {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline.time - Clock::now());
    const int ready =
        ::poll(all.data(), all.size(), std::clamp<std::int64_t>(left.count(), 0, 60'000));
    if (all.back().revents != 0) {
      throw Cancelled();
    }
    if (ready > 0) {
      return true;
    }
    if (ready < 0 && errno != EINTR) {
      throw_error_number(errno);
    }
  } while (!deadline.passed());
  return false;
}

}  // namespace mtvm::memory::net

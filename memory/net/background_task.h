#pragma once

#include <functional>
#include <thread>

#include "memory/net/event_loop.h"

namespace mtvm::memory::net {

// A thread that spends its time waiting for the network, on a loop of its own. Signals go to the
// other threads. Destroying it stops the loop and joins it.
class BackgroundTask {
 public:
  using Work = std::function<void(EventLoop&)>;

  // `work` may throw Stopped and nothing else.
  explicit BackgroundTask(Work work);
  // Does the work again after each period.
  BackgroundTask(Duration period, Work work);
  ~BackgroundTask();

  // Waits for the work to end by itself.
  void join() { thread_.join(); }

 private:
  EventLoop loop_;
  std::thread thread_;
};

}  // namespace mtvm::memory::net

#pragma once

#include <functional>
#include <thread>

#include "memory/net/waiting.h"

namespace mtvm::memory::net {

// A thread that spends its time waiting for the network. Signals go to the other threads.
// Destroying it cancels its waits and joins it.
class BackgroundTask {
 public:
  using Work = std::function<void(const Cancellation&)>;

  // `work` may throw Cancelled and nothing else.
  explicit BackgroundTask(Work work);
  // Does the work again after each period, also if the network failed it.
  BackgroundTask(Duration period, Work work);
  BackgroundTask(const BackgroundTask&) = delete;
  BackgroundTask& operator=(const BackgroundTask&) = delete;
  ~BackgroundTask();

  // Waits for the work to end by itself.
  void join() { thread_.join(); }

 private:
  Cancellation cancellation_;
  std::thread thread_;
};

}  // namespace mtvm::memory::net

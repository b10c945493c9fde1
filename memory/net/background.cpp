#include "memory/net/background.h"

#include <csignal>

#include "memory/net/endpoint.h"

namespace mtvm::memory::net {
namespace {

// A new thread inherits the mask.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

BackgroundTask::BackgroundTask(Work work) {
  const SignalsBlocked blocked;
  thread_ = std::thread([this, work = std::move(work)] {
    try {
      work(cancellation_);
    } catch (const Cancelled&) {
    }
  });
}

BackgroundTask::BackgroundTask(Duration period, Work work)
    : BackgroundTask([period, work = std::move(work)](const Cancellation& cancellation) {
        while (!await({}, Deadline::after(period, &cancellation))) {
          try {
            work(cancellation);
          } catch (const NetworkError&) {
            // The next period tries again.
          }
        }
      }) {}

BackgroundTask::~BackgroundTask() {
  cancellation_.cancel();
  if (thread_.joinable()) {
    thread_.join();
  }
}

}  // namespace mtvm::memory::net

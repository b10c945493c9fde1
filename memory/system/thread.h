#pragma once

#include <csignal>
#include <thread>
#include <utility>

namespace mtvm::memory {

// Signals go to the other threads: Ctrl-C must reach the evaluator's.
template <class Work>
std::thread start_thread_without_signals(Work work) {
  return std::thread([work = std::move(work)]() mutable {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    work();
  });
}

}  // namespace mtvm::memory

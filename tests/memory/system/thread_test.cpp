#include "memory/system/thread.h"

#include <catch2/catch.hpp>

namespace mtvm::memory {
namespace {

TEST_CASE("Ctrl-C is left to the thread that starts another") {
  const auto is_blocked = [] {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    return sigismember(&mask, SIGINT) == 1;
  };
  bool blocked_there = false;
  start_thread_without_signals([&] { blocked_there = is_blocked(); }).join();
  CHECK(blocked_there);
  CHECK_FALSE(is_blocked());
}

}  // namespace
}  // namespace mtvm::memory

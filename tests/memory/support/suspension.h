#pragma once

#include <catch2/catch.hpp>
#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "tests/memory/support/workload.h"

namespace mtvm::testing {

// Suspends a run while it waits for its store, for longer than its --timeout, as Ctrl-Z might. The
// server answers a moment after the run goes on.
inline void check_run_outlives_suspension(const std::string& store, Process& server) {
  const auto signal_and_sleep = [](Process& process, int signal, int milliseconds) {
    process.send_signal(signal);
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  };
  Process run(endless_command({"--heap-store", store, "--timeout", "3"}));
  run.read_line();
  signal_and_sleep(server, SIGSTOP, 100);
  signal_and_sleep(run, SIGSTOP, 3000);
  signal_and_sleep(run, SIGCONT, 100);
  signal_and_sleep(server, SIGCONT, 200);
  run.send_signal(SIGKILL);
  CHECK(run.wait().errors.empty());
  CHECK(run.wait().status == 128 + SIGKILL);
}

}  // namespace mtvm::testing

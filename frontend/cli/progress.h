#pragma once

// Tells the user how a run is going, on standard error: at intervals, at SIGUSR1, and once unasked
// if that is a terminal and the run is mostly stalled.
//
// A thread of its own prints, so that the lines come whatever the evaluator is doing, and no system
// call of the evaluator's is interrupted. Only the evaluator's thread can find the current line. It
// is asked to look, and does so at its next call, loop, fault or check for Ctrl-C.

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "frontend/session/session.h"
#include "memory/paged_memory.h"

namespace mtvm::frontend {

// Call once, at the start of the process. Its threads and the nodes that it starts inherit the
// block, so SIGUSR1 ends none of them, and waits until a Progress takes it.
void block_progress_signal();

class Progress final : private vm::Onlooker, private memory::PageListener {
 public:
  using Clock = std::chrono::steady_clock;

  // Make it before the machine starts counting. Throws OutOfMemory.
  Progress(Session& session, std::optional<Clock::duration> interval);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override;

 private:
  struct Reading {
    Clock::time_point time;
    memory::PagingTotals totals;
  };
  struct Place {
    std::optional<std::string> line{};  // The last that was found.
    bool is_current = false;
  };
  // One of the equal periods by which a run is judged to be mostly stalled.
  struct Sample {
    double stalled_share;
    std::optional<std::string> line;  // Looked for only if this period was mostly stalled.
  };

  // These run on the evaluator's thread.
  void look() override;
  [[nodiscard]] bool wants_references() const override { return false; }
  void faulted(memory::Space space, memory::PageId page, memory::Actor actor) override;

  // These run on the printing thread.
  void watch();
  [[nodiscard]] Reading read() const;
  Place find_place();
  void print_line();
  // Returns true if it has warned.
  bool warn_if_stalled();

  Session& session_;
  const std::optional<Clock::duration> interval_;
  const Clock::time_point start_ = Clock::now();

  // These three belong to the printing thread.
  Reading last_printed_ = read();
  Reading last_sampled_ = last_printed_;
  std::deque<Sample> samples_;

  std::mutex mutex_;  // Guards the next three.
  Place place_;
  bool has_looked_ = false;
  bool is_ending_ = false;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace mtvm::frontend

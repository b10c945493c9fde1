#pragma once

#include <atomic>
#include <cstdint>

#include "vm/error.h"

namespace mtvm::vm {

// Work that must wait for a safe point: a procedure's entry, the top of a loop, or a return to
// another stack page. Calls and loops compare the frame pointer with a limit to check for room, so
// a request lowers the limit, and polling costs nothing more.
class Attention {
 public:
  enum Reason : std::uint8_t { collection = 1, interrupt = 2 };

  // Safe in a signal handler.
  void request(Reason reason) {
    if (reason == collection && is_deferred_) return;
    pending_.fetch_or(reason);
    limit_.store(0);
  }
  // Clears the request, and says whether there was one.
  bool take(Reason reason) {
    return (pending_.load(std::memory_order_relaxed) & reason) != 0 && !is_deferred_ &&
           (pending_.fetch_and(~reason) & reason) != 0;
  }
  // While the scout runs, it can take no request, and its own requests to collect are ignored.
  void set_deferred(bool is_deferred) { is_deferred_ = is_deferred; }
  // For loops whose length the program decides. Throws Interrupted after Ctrl-C.
  void check_interrupt() {
    if (take(interrupt)) [[unlikely]] {
      throw Interrupted{};
    }
  }

  // Whether a record at `frame` lacks room, or something has been requested.
  [[nodiscard]] bool is_needed_at(const Value* frame) const {
    return reinterpret_cast<std::uintptr_t>(frame) > limit_.load(std::memory_order_relaxed);
  }
  void set_limit(std::uintptr_t limit) {
    limit_.store(limit, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (pending_.load(std::memory_order_relaxed) != 0) limit_.store(0, std::memory_order_relaxed);
  }

 private:
  std::atomic<std::uintptr_t> limit_{0};
  std::atomic<unsigned> pending_{0};
  bool is_deferred_ = false;
};

}  // namespace mtvm::vm

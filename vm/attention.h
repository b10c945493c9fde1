#pragma once

#include <atomic>
#include <cstdint>

#include "vm/error.h"

namespace mtvm::vm {

// Finds out where a running program is, on the evaluator's thread, when Attention::look has been
// requested. It must make no reference and change nothing in the machine.
class Onlooker {
 public:
  Onlooker() = default;
  Onlooker(const Onlooker&) = delete;
  Onlooker& operator=(const Onlooker&) = delete;
  virtual ~Onlooker() = default;

  virtual void look() = 0;
};

// Work that must wait for a safe point: a procedure's entry, the top of a loop, or a return to
// another stack page. Calls and loops compare the frame pointer with a limit to check for room, so
// a request lowers the limit, and polling costs nothing more.
//
// A look needs no safe point. It is taken wherever it is noticed, and the evaluator goes on as if
// it had not been requested, so that no count depends on when that was.
class Attention {
 public:
  enum Reason : std::uint8_t { collection = 1, interrupt = 2, look = 4 };

  // Safe in a signal handler. Another thread may call it too, but its request may then go unnoticed
  // by calls and loops until it is repeated.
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
    if ((pending_.load(std::memory_order_relaxed) & (interrupt | look)) != 0) [[unlikely]] {
      allow_look();
      if (take(interrupt)) throw Interrupted{};
    }
  }

  // Null for none.
  void set_onlooker(Onlooker* onlooker) { onlooker_ = onlooker; }
  // Lets the onlooker look, if that has been requested. May throw StoreError.
  [[gnu::cold, gnu::noinline]] void allow_look() {
    if (take(look) && onlooker_ != nullptr) onlooker_->look();
  }

  // Whether a record at `frame` lacks room, or something has been requested.
  [[nodiscard]] bool is_needed_at(const Value* frame) const {
    return reinterpret_cast<std::uintptr_t>(frame) > limit_.load(std::memory_order_relaxed);
  }
  // For when `is_needed_at` is true: allows a look, and says whether there is more to do than that.
  [[gnu::cold, gnu::noinline]] bool is_still_needed_at(const Value* frame) {
    allow_look();
    set_limit(room_limit_);
    return reinterpret_cast<std::uintptr_t>(frame) > room_limit_ || (pending_.load() & ~look) != 0;
  }
  // For native code, which makes that comparison itself.
  [[nodiscard]] const void* limit_address() const { return &limit_; }
  void set_limit(std::uintptr_t limit) {
    room_limit_ = limit;
    limit_.store(limit, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (pending_.load(std::memory_order_relaxed) != 0) limit_.store(0, std::memory_order_relaxed);
  }

 private:
  std::atomic<std::uintptr_t> limit_{0};
  std::atomic<unsigned> pending_{0};
  bool is_deferred_ = false;
  std::uintptr_t room_limit_ = 0;  // What `limit_` is while nothing has been requested.
  Onlooker* onlooker_ = nullptr;
};

}  // namespace mtvm::vm

#include "frontend/session/large_stack.h"

#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#include <exception>

// AddressSanitizer must be told when the stack changes. Without it, these are null.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace mtvm::frontend {
namespace {

constexpr std::size_t large_stack_bytes = std::size_t{1} << 30;

struct Job {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

struct StackBounds {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

// `saved` is null when the stack that is being left will not be returned to.
void announce_switch(void** saved, StackBounds to) {
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(saved, to.bottom, to.size);
  }
}

// Returns the stack that was left.
StackBounds announce_arrival(void* saved) {
  StackBounds from;
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(saved, &from.bottom, &from.size);
  }
  return from;
}

// makecontext passes only `int`s.
thread_local Job* starting_job = nullptr;

void run_job() {
  const StackBounds caller = announce_arrival(nullptr);
  Job& job = *starting_job;
  try {
    job.work();
  } catch (...) {
    job.failure = std::current_exception();
  }
  announce_switch(nullptr, caller);
}

}  // namespace

LargeStack::LargeStack() : memory_(large_stack_bytes) {}

void LargeStack::run(const std::function<void()>& work) {
  if (is_in_use_) return work();
  Job job{work, nullptr};
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = memory_.data();
  callee.uc_stack.ss_size = large_stack_bytes;
  callee.uc_link = &caller;
  makecontext(&callee, run_job, 0);
  starting_job = &job;
  is_in_use_ = true;
  void* saved = nullptr;
  announce_switch(&saved, {memory_.data(), large_stack_bytes});
  // Not swapcontext: AddressSanitizer's version of it clears its records of the whole stack.
  volatile bool has_run = false;
  getcontext(&caller);
  if (!has_run) {
    has_run = true;
    setcontext(&callee);
  }
  announce_arrival(saved);
  is_in_use_ = false;
  starting_job = nullptr;
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace mtvm::frontend

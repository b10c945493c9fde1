#include "frontend/large_stack.h"

#include <ucontext.h>

#include <exception>

namespace mtvm::frontend {
namespace {

constexpr std::size_t large_stack_bytes = std::size_t{1} << 30;

struct Job {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

// makecontext passes only `int`s.
thread_local Job* starting_job = nullptr;

void run_job() {
  Job& job = *starting_job;
  try {
    job.work();
  } catch (...) {
    job.failure = std::current_exception();
  }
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
  swapcontext(&caller, &callee);
  is_in_use_ = false;
  starting_job = nullptr;
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace mtvm::frontend

#include "memory/net/background_task.h"

#include "memory/system/thread.h"

namespace mtvm::memory::net {

BackgroundTask::BackgroundTask(Work work)
    : thread_(start_thread_without_signals([this, work = std::move(work)] {
        try {
          work(loop_);
        } catch (const Stopped&) {
          // By the destructor.
        }
      })) {}

BackgroundTask::BackgroundTask(Duration period, Work work)
    : BackgroundTask([period, work = std::move(work)](EventLoop& loop) {
        for (;;) {
          loop.sleep_until(Deadline::after(period));
          work(loop);
        }
      }) {}

BackgroundTask::~BackgroundTask() {
  loop_.stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace mtvm::memory::net

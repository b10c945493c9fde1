#include "memory/store/file_store.h"

#include <fcntl.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "memory/system/mapping.h"
#include "memory/system/temporary_file.h"
#include "memory/system/thread.h"

namespace mtvm::memory {
namespace {

// A thread does the requests in order, while the evaluator runs on. The disk is told of each read
// as soon as it is made, so it works on all of them together, and the thread only collects. The
// space is sparse, so it is cut into extents, and each gets the next place in the file when it is
// first written. The file is then only as long as the data.
class FileStore final : public Store {
 public:
  explicit FileStore(const StoreOptions& options)
      : name_(options.name()),
        page_size_(options.page_size),
        extent_ends_(options.page_count * page_size_ / extent_size + 1) {}

  ~FileStore() override {
    if (worker_.joinable()) {
      {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
      }
      submitted_.notify_one();
      worker_.join();
    }
  }

  Ticket read(std::span<const PageRead> pages) override {
    Job job{Operation::read, {}};
    job.pieces.reserve(pages.size());
    for (const PageRead& request : pages) {
      job.pieces.push_back({place(request.page), request.to, page_size_});
    }
    traffic().bytes_read += pages.size() * page_size_;
    return submit(std::move(job));
  }

  Ticket write(std::span<const PageWrite> pages, Epoch /*epoch*/) override {
    Job job{Operation::write, {}};
    job.pieces.reserve(pages.size());
    for (const PageWrite& request : pages) {
      job.pieces.push_back({place(request.page), const_cast<std::byte*>(request.from), page_size_});
    }
    traffic().bytes_written += pages.size() * page_size_;
    return submit(std::move(job));
  }

  void drop(PageRange pages, Epoch /*epoch*/) override {
    Job job{Operation::free, {}};
    const std::uint64_t end = (number(pages.first) + pages.count) * page_size_;
    for (std::uint64_t address = number(pages.first) * page_size_; address < end;) {
      const std::uint64_t size = std::min(end - address, extent_size - address % extent_size);
      if (extent_ends_[address / extent_size] != 0) {
        job.pieces.push_back({place(PageId{address / page_size_}), nullptr, size});
      }
      address += size;
    }
    submit(std::move(job));
  }

  void wait(Ticket ticket) override {
    std::unique_lock lock(mutex_);
    overtake(ticket, lock);
    while (is_queued(ticket)) {
      // On a busy machine the worker may not run for a long while yet, so unless it is in the
      // middle of a job, this thread does the next one itself.
      if (in_progress_) {
        finished_.wait(lock);
      } else {
        perform_first(lock);
        submitted_.notify_one();
      }
    }
    throw_if_failed();
  }

  bool is_done(Ticket ticket) override {
    const std::lock_guard lock(mutex_);
    throw_if_failed();
    return !is_queued(ticket);
  }

 private:
  enum class Operation : std::uint8_t { read, write, free };
  struct Job {
    Operation operation;
    std::vector<TemporaryFile::Piece> pieces;
    Ticket ticket = 0;
    // The range of the file that the job touches. It is kept separately because the worker reorders
    // `pieces`, so no other thread may look at those.
    std::uint64_t begin = ~std::uint64_t{0};
    std::uint64_t end = 0;
    bool has_overtaken = false;  // It was done out of turn, and is only a gap in the queue.
  };
  static constexpr std::uint64_t extent_size = max_page_size;

  std::uint64_t place(PageId page) {
    const std::uint64_t address = number(page) * page_size_;
    std::uint64_t& extent_end = extent_ends_[address / extent_size];
    if (extent_end == 0) extent_end = file_size_ += extent_size;
    return extent_end - extent_size + address % extent_size;
  }

  // Null if the job is done.
  Job* find_queued(Ticket ticket) {
    const auto job = std::ranges::lower_bound(queue_, ticket, {}, &Job::ticket);
    return job == queue_.end() || job->ticket != ticket || job->has_overtaken ? nullptr : &*job;
  }
  bool is_queued(Ticket ticket) { return find_queued(ticket) != nullptr; }

  [[nodiscard]] bool conflicts_with_queue(const Job& job) const {
    return std::ranges::any_of(queue_, [&](const Job& queued) {
      return (queued.operation != Operation::read || job.operation != Operation::read) &&
             queued.begin < job.end && job.begin < queued.end;
    });
  }

  void throw_if_failed() const {
    if (failure_) throw StoreError(name_, *failure_);
  }

  // Does a small job on the calling thread, if it conflicts with none that is queued and needs
  // nothing from the disk, and returns whether it did. Waking the worker takes longer than moving a
  // few pages, which matters most when the program is waiting for a fault.
  bool perform_at_once(Job& job) {
    constexpr std::size_t small_bytes = std::size_t{32} << 10;
    if (job.operation == Operation::free ||
        (job.pieces.size() > 1 && job.pieces.size() * page_size_ > small_bytes)) {
      return false;
    }
    if (const std::lock_guard lock(mutex_); !file_ || failure_ || conflicts_with_queue(job)) {
      return false;
    }
    // A job that fails here is queued like any other. It then fails again at a point where the
    // worker is using no buffer, which a store must ensure before it throws.
    if (job.operation == Operation::write) return !perform(job);
    try {
      return file_->read_if_cached(job.pieces);
    } catch (const std::system_error&) {
      return false;
    }
  }

  // Does a read that is being waited for ahead of its turn, if it conflicts with nothing. Otherwise
  // a fault would also wait for all the reading ahead and writing behind that came before it.
  void overtake(Ticket ticket, std::unique_lock<std::mutex>& lock) {
    Job* queued = find_queued(ticket);
    if (queued == nullptr || queued == &queue_.front() || queued->operation != Operation::read ||
        conflicts_with_queue(*queued)) {
      return;
    }
    Job job{Operation::read, std::exchange(queued->pieces, {})};
    queued->has_overtaken = true;
    lock.unlock();
    std::optional<std::string> failure = perform(job);
    lock.lock();
    if (failure) {
      finished_.wait(lock, [this] { return !in_progress_; });
      fail(*std::move(failure));
    }
  }

  void fail(std::string cause) {
    failure_ = std::move(cause);
    queue_.clear();
  }

  Ticket submit(Job job) {
    for (const TemporaryFile::Piece& piece : job.pieces) {
      job.begin = std::min(job.begin, piece.offset);
      job.end = std::max(job.end, piece.offset + piece.size);
    }
    job.ticket = ++last_ticket_;
    if (perform_at_once(job)) return last_ticket_;
    if (job.operation == Operation::read && file_) file_->prefetch(job.pieces);
    {
      const std::lock_guard lock(mutex_);
      if (!file_ && !failure_) start();
      throw_if_failed();
      queue_.push_back(std::move(job));
    }
    submitted_.notify_one();
    return last_ticket_;
  }

  void start() {
    try {
      file_ = std::make_unique<TemporaryFile>();
      // The pager reads ahead itself, and knows better what comes next.
      posix_fadvise(file_->descriptor(), 0, 0, POSIX_FADV_RANDOM);
      worker_ = start_thread_without_signals([this] { work(); });
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      submitted_.wait(lock, [&] { return stopping_ || (!queue_.empty() && !in_progress_); });
      if (stopping_) return;
      perform_first(lock);
      finished_.notify_one();
    }
  }

  void perform_first(std::unique_lock<std::mutex>& lock) {
    Job& job = queue_.front();
    in_progress_ = true;
    lock.unlock();
    std::optional<std::string> failure = perform(job);
    lock.lock();
    in_progress_ = false;
    queue_.pop_front();
    if (failure) fail(*std::move(failure));
  }

  std::optional<std::string> perform(Job& job) {
    try {
      switch (job.operation) {
        case Operation::read: file_->read(job.pieces); break;
        case Operation::write: file_->write(job.pieces); break;
        case Operation::free: file_->free(job.pieces); break;
      }
      return std::nullopt;
    } catch (const std::system_error& error) {
      return error.what();
    } catch (const std::bad_alloc&) {
      return "out of memory";  // It is short enough to be stored without allocating.
    }
  }

  std::string name_;
  std::size_t page_size_;
  // The file offset at which each extent ends, or zero for an extent that has no place yet.
  LazyArray<std::uint64_t> extent_ends_;
  std::uint64_t file_size_ = 0;
  Ticket last_ticket_ = 0;
  std::unique_ptr<TemporaryFile> file_;

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable finished_;
  std::deque<Job> queue_;
  bool in_progress_ = false;  // Whether a thread is doing the first job.
  std::optional<std::string> failure_;
  bool stopping_ = false;
  std::thread worker_;
};

}  // namespace

std::unique_ptr<Store> open_file_store(const StoreOptions& options) {
  return std::make_unique<FileStore>(options);
}

}  // namespace mtvm::memory

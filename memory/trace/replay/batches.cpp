#include "memory/trace/replay/batches.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "memory/trace/page_numbering.h"

namespace mtvm::memory::trace {

namespace {

// Events are read and numbered in steps that stay in the nearest caches.
constexpr std::size_t batch_step = 4096;

struct BatchBuffer {
  explicit BatchBuffer(std::size_t size)
      : pages(size), events(size), numbers(size), notes(size), references(size) {}

  std::vector<PageId> pages;
  std::vector<Event> events;
  std::vector<std::uint32_t> numbers;
  std::vector<EventBatch::Note> notes;
  std::vector<std::uint32_t> references;
  EventBatch batch;
};

class BatchMaker {
 public:
  explicit BatchMaker(Reader& reader) : reader_(&reader), detail_(reader.stream().detail) {}

  // Returns false at the end.
  bool fill(BatchBuffer& buffer) {
    std::size_t size = 0;
    while (!ended_ && size + batch_step <= buffer.pages.size()) {
      const std::span pages = std::span(buffer.pages).subspan(size, batch_step);
      const std::size_t count =
          reader_->read(pages, std::span(buffer.events).subspan(size, batch_step));
      numbering_.number_all(pages.first(count), &buffer.numbers[size]);
      size += count;
      ended_ = count == 0;
    }
    EventBatch& batch = buffer.batch;
    if (detail_ == Detail::pages) {
      batch.pages = std::span(buffer.pages).first(size);
      batch.references = batch.numbers = std::span(buffer.numbers).first(size);
      totals_.footprint = numbering_.size();
    } else {
      annotate(buffer, size);
    }
    batch.number_limit = numbering_.size();
    batch.progress = reader_->progress();
    totals_.references += batch.references.size();
    return size > 0;
  }

  // Call once, at the end.
  Totals totals() {
    ++totals_.parts[detail_ == Detail::pages ? totals_.footprint : since_flush_.size()];
    return totals_;
  }

 private:
  struct PageState {
    bool ever_referenced;
    bool referenced;  // Since the last flush.
    bool has_contents;
  };

  // Makes the batch from the first `size` events, with a Note for each. It drops those that no
  // simulation needs.
  void annotate(BatchBuffer& buffer, std::size_t size) {
    states_.resize(numbering_.size(), {false, false, detail_ == Detail::accesses});
    const std::span pages(buffer.pages);
    const std::span events(buffer.events);
    const std::span numbers(buffer.numbers);
    const std::span notes(buffer.notes);
    const std::span references(buffer.references);
    const std::span states(states_);
    std::vector<EventBatch::Flush> flushes;
    std::size_t kept = 0;
    std::size_t reference_count = 0;
    for (std::size_t index = 0; index < size; ++index) {
      const Event event = events[index];
      const std::uint32_t number = numbers[index];
      PageState& state = states[number];
      const bool had_contents = state.has_contents;
      if (event.is_reference()) [[likely]] {
        references[reference_count++] = number;
        if (!state.referenced) [[unlikely]] {
          state.referenced = true;
          since_flush_.push_back(number);
          totals_.footprint += std::exchange(state.ever_referenced, true) ? 0 : 1;
        }
        if (!had_contents && event.action == Action::write) state.has_contents = true;
      } else if (event.action == Action::flush) {
        for (const std::uint32_t page : since_flush_) states[page].referenced = false;
        ++totals_.parts[since_flush_.size()];
        flushes.push_back({reference_count, std::exchange(since_flush_, {})});
      } else {
        state.has_contents = event.action != Action::forget;
        if (event.action == Action::preload || (event.action == Action::forget && !had_contents)) {
          continue;
        }
      }
      pages[kept] = pages[index];
      numbers[kept] = number;
      notes[kept++] = {event.action, event.by_collector, had_contents};
    }
    buffer.batch = {references.first(reference_count), pages.first(kept), numbers.first(kept),
                    notes.first(kept), std::move(flushes)};
  }

  Reader* reader_;
  Detail detail_;
  PageNumbering numbering_;
  std::vector<PageState> states_;
  std::vector<std::uint32_t> since_flush_;
  Totals totals_;
  bool ended_ = false;
};

}  // namespace

std::uint64_t Totals::faults_into_free_frames(std::uint64_t frames) const {
  std::uint64_t faults = 0;
  for (const auto& [pages, count] : parts) faults += std::min(frames, pages) * count;
  return faults;
}

void run_in_parallel(std::size_t count, unsigned threads,
                     const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count && !failed.test(); index = next++) task(index);
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(threads, count)) helpers.emplace_back(work);
  work();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

Totals feed(Reader& reader, const std::vector<BatchConsumer*>& consumers, unsigned threads,
            const std::function<void(const EventBatch&)>& before_each) {
  // A long batch spreads the cost of starting threads, and of bringing each consumer's tables back
  // into the cache; the next batch is read meanwhile. A lone consumer has neither cost, and is
  // faster with a short batch.
  const bool alone = threads == 1 && consumers.size() <= 1;
  const std::size_t batch_size = alone ? 2 * batch_step : 64 * batch_step;
  BatchMaker maker(reader);
  BatchBuffer current(batch_size);
  BatchBuffer next(batch_size);
  for (bool more = maker.fill(current); more; std::swap(current, next)) {
    before_each(current.batch);
    run_in_parallel(consumers.size() + 1, threads, [&](std::size_t task) {
      if (task == 0) {
        more = maker.fill(next);
      } else {
        consumers[task - 1]->consume(current.batch);
      }
    });
  }
  return maker.totals();
}

}  // namespace mtvm::memory::trace

#include "vm/gc/local_mark.h"

#include <algorithm>

namespace mtvm::vm {
namespace {

constexpr std::size_t cells_between_checks = std::size_t{1} << 14;
constexpr std::size_t most_stacked_tasks = std::size_t{1} << 15;

}  // namespace

using memory::MarkTask;
using memory::PageId;

LocalMark::LocalMark(memory::PagedSpace& heap, MarkedSpan span, std::uint64_t buffer_bytes,
                     Attention& attention, std::uint64_t& pages_fetched)
    : heap_(heap),
      span_(span),
      first_page_(span.begin >> heap.page_shift()),
      page_count_((span.end - span.begin) >> heap.page_shift()),
      attention_(attention),
      pages_fetched_(pages_fetched),
      loan_(heap),
      reader_(heap, buffer_bytes, {PageId{first_page_}, page_count_}, &loan_),
      bitmap_(span.bitmap_words()),
      marker_(*this, span, bitmap_),
      waiting_pointers_(span.granules()),
      waiting_pages_(page_count_),
      waiting_words_(Bits::words_for(page_count_)) {}

// A page with no contents anywhere counts as owned, so that the marker reads it and reports it.
bool LocalMark::owns(std::uint64_t page) const { return !reader_.must_fetch(page); }

const std::uint64_t* LocalMark::read(std::uint64_t page) {
  return reinterpret_cast<const std::uint64_t*>(reader_.at_hand(page));
}

void LocalMark::add(std::span<const MarkTask> roots) {
  marker_.add(roots);
  run();
}

void LocalMark::run() {
  for (bool idle = false; !idle;) {
    attention_.check_interrupt();
    idle = marker_.run(cells_between_checks, given_out_);
    marker_.shed(most_stacked_tasks, given_out_);
    for (const MarkTask& task : given_out_) defer(task);
    given_out_.clear();
  }
}

void LocalMark::defer(const MarkTask& task) {
  if (task.detail == 0) {
    waiting_pointers_.set((task.address - span_.begin) / granule_size);
  } else {
    waiting_cells_.emplace(task.address, task.detail);
  }
  const std::uint64_t page = (task.address >> page_shift()) - first_page_;
  if (!waiting_pages_.test(page)) ++waiting_page_count_;
  waiting_pages_.set(page);
  waiting_words_.set(page / Bits::word_bits);
}

std::vector<std::uint64_t> LocalMark::finish() {
  // Repaying may throw, so it cannot be left to a destructor.
  const auto settle = [this] { pages_fetched_ += reader_.pages_fetched() + loan_.repay(); };
  try {
    while (waiting_page_count_ > 0) {
      for (const std::uint64_t page : fetch_waiting_pages()) resume_page(page);
    }
  } catch (...) {
    settle();
    throw;
  }
  settle();
  return std::move(bitmap_);
}

// The first waiting page from `next_page_` on, in a circular sweep. There must be one.
std::uint64_t LocalMark::next_waiting_page() {
  const std::uint64_t words = Bits::words_for(page_count_);
  for (std::uint64_t from = next_page_;;) {
    const std::uint64_t word = waiting_words_.find(true, from / Bits::word_bits, words);
    if (word == words) {
      from = 0;
      continue;
    }
    const std::uint64_t end = (word + 1) * Bits::word_bits;
    from = waiting_pages_.find(true, std::max(from, word * Bits::word_bits), end);
    if (from < end) return from;
    if (waiting_pages_.words()[word] == 0) waiting_words_.clear(word);
  }
}

// Takes the next waiting pages, and returns those that are now at hand.
std::vector<std::uint64_t> LocalMark::fetch_waiting_pages() {
  std::vector<std::uint64_t> pages;
  const std::uint64_t most = std::min(reader_.batch_pages(), waiting_page_count_);
  while (pages.size() < most && !reader_.batch_is_full()) {
    next_page_ = next_waiting_page();
    const std::uint64_t page = first_page_ + next_page_;
    if (!reader_.plan(page)) break;
    pages.push_back(page);
    ++next_page_;
  }
  reader_.fetch_planned();
  marker_.forget_pages();
  return pages;
}

void LocalMark::resume_page(std::uint64_t page) {
  waiting_pages_.clear(page - first_page_);
  --waiting_page_count_;
  const std::uint64_t begin = page << page_shift();
  const std::uint64_t end = begin + heap_.page_size();
  for (auto cells = waiting_cells_.lower_bound(begin);
       cells != waiting_cells_.end() && cells->first < end; cells = waiting_cells_.erase(cells)) {
    marker_.resume({cells->first, cells->second});
  }
  const std::uint64_t first = (begin - span_.begin) / granule_size;
  const std::uint64_t last = (end - span_.begin) / granule_size;
  for (std::uint64_t granule = first;
       (granule = waiting_pointers_.find(true, granule, last)) < last; ++granule) {
    marker_.resume({span_.begin + granule * granule_size, 0});
  }
  waiting_pointers_.clear(first, last);
  run();
}

}  // namespace mtvm::vm

#include "vm/gc/local_mark.h"

#include <algorithm>
#include <bit>

namespace mtvm::vm {
namespace {

constexpr std::size_t cells_between_checks = std::size_t{1} << 14;
constexpr std::size_t most_stacked_tasks = std::size_t{1} << 15;
constexpr std::uint64_t most_batch_bytes = std::uint64_t{256} << 10;

}  // namespace

using memory::MarkTask;
using memory::PageId;

LocalMark::LocalMark(memory::PagedSpace& heap, MarkedSpan span, std::uint64_t buffer_bytes)
    : heap_(heap),
      span_(span),
      first_page_(span.begin >> heap.page_shift()),
      page_count_((span.end - span.begin) >> heap.page_shift()),
      bitmap_(Bits::words_for(span.granules())),
      marker_(*this, span, bitmap_),
      waiting_pointers_(span.granules()),
      waiting_pages_(page_count_),
      buffer_pages_(std::bit_floor(std::max<std::uint64_t>(1, buffer_bytes >> heap.page_shift()))) {
}

std::byte* LocalMark::buffered(std::uint64_t page) const {
  const std::uint64_t slot = page & (buffer_pages_ - 1);
  return slots_.empty() || slots_[slot].page != page ? nullptr : &buffer_[slot << page_shift()];
}

// A page with no contents anywhere is owned, so that the marker reports it.
bool LocalMark::owns(std::uint64_t page) const {
  return heap_.peek(PageId{page}) != nullptr || buffered(page) != nullptr ||
         !heap_.has_contents(PageId{page});
}

const std::uint64_t* LocalMark::read(std::uint64_t page) {
  const std::byte* resident = heap_.peek(PageId{page});
  return reinterpret_cast<const std::uint64_t*>(resident != nullptr ? resident : buffered(page));
}

void LocalMark::add(std::span<const MarkTask> roots) {
  marker_.add(roots);
  run();
}

void LocalMark::run() {
  for (bool idle = false; !idle;) {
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
}

std::vector<std::uint64_t> LocalMark::finish() {
  while (waiting_page_count_ > 0) {
    for (const std::uint64_t page : fetch_waiting_pages()) resume_page(page);
  }
  return std::move(bitmap_);
}

// Takes the next waiting pages in a circular sweep, and returns those that are now at hand.
std::vector<std::uint64_t> LocalMark::fetch_waiting_pages() {
  if (slots_.empty()) {
    slots_.resize(buffer_pages_);
    buffer_ = std::make_unique_for_overwrite<std::byte[]>(buffer_pages_ << page_shift());
  }
  ++batch_;
  reads_.clear();
  std::vector<std::uint64_t> pages;
  const std::uint64_t most = std::max<std::uint64_t>(1, most_batch_bytes >> page_shift());
  while (pages.size() < std::min(most, waiting_page_count_) && reads_.size() < most) {
    next_page_ = waiting_pages_.find(true, next_page_, page_count_);
    if (next_page_ == page_count_) {
      next_page_ = 0;
      continue;
    }
    const std::uint64_t page = first_page_ + next_page_;
    if (!owns(page)) plan_run(page);
    if (!owns(page)) break;  // Its slot is taken for this batch.
    if (buffered(page) != nullptr) slots_[page & (buffer_pages_ - 1)].batch = batch_;
    pages.push_back(page);
    ++next_page_;
  }
  std::ranges::sort(reads_, {}, &memory::PageRead::page);
  pages_fetched_ += heap_.read_pages(reads_);
  marker_.forget_pages();
  return pages;
}

// A page that continues an earlier read, in either direction, is read with twice as many more.
void LocalMark::plan_run(std::uint64_t page) {
  const bool descending = buffered(page - 1) == nullptr;
  const std::uint64_t neighbour = descending ? page + 1 : page - 1;
  const std::uint64_t earlier =
      buffered(neighbour) == nullptr ? 0 : slots_[neighbour & (buffer_pages_ - 1)].run_length;
  const std::uint64_t length = std::max<std::uint64_t>(
      1, std::min({2 * earlier, most_batch_bytes >> page_shift(), buffer_pages_ / 4}));
  for (std::uint64_t step = 0; step < length; ++step) {
    plan_page(descending ? page - step : page + step, length);
  }
}

void LocalMark::plan_page(std::uint64_t page, std::uint64_t run_length) {
  Slot& slot = slots_[page & (buffer_pages_ - 1)];
  if (page - first_page_ >= page_count_ || slot.batch == batch_ || owns(page)) return;
  slot = {page, batch_, run_length};
  reads_.push_back({PageId{page}, buffered(page)});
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

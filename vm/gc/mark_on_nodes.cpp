#include "vm/gc/mark_on_nodes.h"

#include <algorithm>
#include <bit>
#include <chrono>

namespace mtvm::vm {
namespace {

// Roots up to this size are quicker to scan here than to send.
constexpr std::uint64_t few_root_bytes = std::uint64_t{64} << 10;
// Roots that are found here stay in this process's memory until they are sent.
constexpr std::size_t most_listed_roots = std::size_t{1} << 18;

bool is_worth_scanning_here(const RootPages& roots) {
  if (roots.bytes() > std::max<std::uint64_t>(few_root_bytes, roots.space->page_size()))
    return false;
  bool resident = true;
  roots.for_each_page([&](memory::PageId page) { resident &= roots.space->peek(page) != nullptr; });
  return resident;
}

// A node that marked from a stale or damaged page may have missed live objects. So the nodes report
// which pages they read and the sum of their hashes, which must match the hashes that we kept.
void check_digest(const memory::PagedSpace& space, const memory::PagesRead& read) {
  std::uint64_t digest = 0;
  bool in_range = true;
  for (std::uint64_t word = 0; word < read.pages.size(); ++word) {
    for (std::uint64_t rest = read.pages[word]; rest != 0 && in_range; rest &= rest - 1) {
      const std::uint64_t page = word * Bits::word_bits + std::countr_zero(rest);
      in_range = page < space.page_count();
      if (in_range) digest += memory::digest_term(page, space.snapshot_hash(memory::PageId{page}));
    }
  }
  if (!in_range || digest != read.digest) {
    throw memory::StoreError(space.store_name(),
                             "a collection read pages that are not as they were written");
  }
}

}  // namespace

std::unique_ptr<MarkOnNodes> MarkOnNodes::begin(memory::PagedSpace& heap, MarkedSpan span,
                                                const Roots& roots,
                                                std::span<const memory::MarkTask> loose_roots,
                                                Attention& attention,
                                                std::uint64_t& pages_fetched) {
  if (heap.store().marking() == nullptr) return nullptr;
  auto mark = std::make_unique<MarkOnNodes>();
  memory::MarkRequest& request = mark->request_;
  std::ranges::copy(span.parameters(), std::back_inserter(request.parameters));
  request.bitmap_words = span.bitmap_words();
  request.roots.assign(loose_roots.begin(), loose_roots.end());

  std::vector<const RootPages*> remote_roots;
  for (const RootPages& pages : roots) {
    if (pages.space->store().marking() != nullptr && !is_worth_scanning_here(pages)) {
      remote_roots.push_back(&pages);
      continue;
    }
    bool fits = true;
    pages_fetched += pages.scan(span, [&](std::span<const memory::MarkTask> found) {
      attention.check_interrupt();
      fits = fits && request.roots.size() + found.size() <= most_listed_roots;
      if (fits) request.roots.insert(request.roots.end(), found.begin(), found.end());
    });
    if (!fits) return nullptr;
  }

  mark->take_snapshot(heap);
  for (const RootPages* pages : remote_roots) {
    memory::PagedSpace& space = *pages->space;
    mark->take_snapshot(space);
    for (const memory::PageRange& range : pages->ranges) {
      const std::uint64_t first = number(range.first) * space.page_size();
      request.root_ranges.push_back(
          {space.store().marking(), first, first + range.count * space.page_size()});
      mark->root_spaces_.push_back(&space);
    }
  }
  return mark;
}

void MarkOnNodes::take_snapshot(memory::PagedSpace& space) {
  space.store().marking()->hold(space.begin_snapshot());
  snapshots_.push_back(&space);
}

void MarkOnNodes::advance(std::uint64_t bytes) {
  if (mark_) return;
  for (memory::PagedSpace* space : snapshots_) {
    if (!space->flush_snapshot(std::max<std::uint64_t>(1, bytes / space->page_size()))) return;
  }
  mark_ = snapshots_.front()->store().marking()->mark(std::move(request_));
}

void MarkOnNodes::wait(Attention& attention) {
  constexpr std::uint64_t bytes_between_checks = std::uint64_t{256} << 10;
  constexpr std::chrono::milliseconds time_between_checks{20};
  while (!mark_ || !mark_->ends_within(time_between_checks)) {
    attention.check_interrupt();
    advance(bytes_between_checks);
  }
}

std::optional<std::vector<std::uint64_t>> MarkOnNodes::finish(std::uint64_t& pages_fetched) {
  std::optional<memory::MarkResult> result = mark_->wait();
  if (result) {
    pages_fetched += result->pages_gathered;
    check_digest(*snapshots_.front(), result->heap);
    check_digest(*snapshots_.front(), result->heap_at_gatherer);
    for (std::size_t range = 0; range < root_spaces_.size(); ++range) {
      check_digest(*root_spaces_[range], result->root_ranges.at(range));
    }
  }
  cancel();
  if (!result) return std::nullopt;
  return std::move(result->bitmap);
}

void MarkOnNodes::cancel() {
  mark_.reset();
  for (memory::PagedSpace* space : snapshots_) {
    space->end_snapshot();
    space->store().marking()->release();
  }
  snapshots_.clear();
}

}  // namespace mtvm::vm

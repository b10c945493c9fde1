#include "memory/space/frame_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "memory/check.h"
#include "memory/system/out_of_memory.h"
#include "memory/system/usable_memory.h"

namespace mtvm::memory {
namespace {

// A small program stays within the ordinary pages at the start, and so never waits for a huge page
// to be cleared.
constexpr std::size_t ordinary_bytes = std::size_t{256} << 10;
constexpr std::size_t huge_page_size = std::size_t{2} << 20;

// Where buffers start in a mapping that is one huge page larger than they need.
std::byte* prepare_for_buffers(const Mapping& mapping) {
  const std::size_t bytes = mapping.size() - huge_page_size;
  std::byte* first =
      mapping.data() +
      (0 - (reinterpret_cast<std::uintptr_t>(mapping.data()) + ordinary_bytes)) % huge_page_size;
  if (bytes > ordinary_bytes)
    madvise(first + ordinary_bytes, bytes - ordinary_bytes, MADV_HUGEPAGE);
  return first;
}

}  // namespace

FramePool::FramePool(std::size_t page_size, std::uint64_t page_count)
    : page_size_(page_size), page_count_(page_count) {}

void FramePool::start_at_home() {
  // The huge pages that are only partly used must not matter beside the frames. A buffer at home is
  // given back by itself, so it must be whole pages of the system's.
  constexpr std::uint64_t least_bytes = 16 * huge_page_size;
  if (reserved_ * page_size_ < least_bytes ||
      page_size_ < static_cast<std::size_t>(getpagesize()) ||
      address_space_limit() != no_memory_limit) {
    return;
  }
  try {
    home_ = prepare_for_buffers(home_mapping_.emplace(page_count_ * page_size_ + huge_page_size));
    is_at_home_ = true;
  } catch (const OutOfMemory&) {
    // A system that does not overcommit refuses so many addresses, and packed frames do as well.
  }
}

void FramePool::reserve(std::uint64_t count) {
  count = std::min(count, page_count_);
  if (count <= reserved_) return;
  frames_.grow(count);
  owners_.grow(count);
  Mapping larger(count * page_size_ + huge_page_size);
  first_buffer_ = prepare_for_buffers(larger);
  for (std::uint64_t position = 0; position < size_; ++position) {
    std::memcpy(buffer(position), std::exchange(at_position(position).data, buffer(position)),
                page_size_);
  }
  buffers_ = std::move(larger);
  reserved_ = count;
  is_at_home_ = false;
  home_mapping_.reset();
  vacated_.clear();
}

// Each page that is touched brings in a whole huge page, which must not leave much unused.
bool FramePool::stays_dense_at_home(PageId page) {
  constexpr std::uint64_t spare_huge_pages = 5;
  const std::uint64_t address = number(page) * page_size_;
  if (address >= ordinary_bytes) huge_pages_.insert((address - ordinary_bytes) / huge_page_size);
  return huge_pages_.size() <= size_ * page_size_ / huge_page_size + spare_huge_pages;
}

FrameId FramePool::add(PageId page) {
  MTVM_CHECK(size_ < reserved_, "room for a frame is reserved before it is added");
  is_at_home_ = is_at_home_ && stays_dense_at_home(page);
  auto frame = static_cast<FrameId>(size_);
  if (!unused_.empty()) {
    frame = unused_.back();
    unused_.pop_back();
  }
  const std::uint64_t position = size_++;
  owners_[position] = frame;
  (*this)[frame] = {page, is_at_home_ ? home_ + number(page) * page_size_ : buffer(position),
                    position};
  return frame;
}

void FramePool::reuse(FrameId frame, PageId page) {
  (*this)[frame].page = page;
  is_at_home_ = false;
}

void FramePool::remove(FrameId frame) {
  is_at_home_ = false;
  unused_.push_back(frame);
  const Frame gap = (*this)[frame];
  const FrameId last = owners_[--size_];
  Frame& moved = (*this)[last];
  if (moved.data != buffer(size_)) vacated_.push_back(moved.data);
  if (last == frame) return;
  std::memcpy(gap.data, moved.data, page_size_);
  moved = {moved.page, gap.data, gap.position};
  owners_[gap.position] = last;
}

void FramePool::remove_all() {
  unused_.clear();
  size_ = 0;
  if (!home_mapping_) return;
  home_mapping_->clear();
  buffers_.clear();
  huge_pages_.clear();
  vacated_.clear();
  is_at_home_ = true;
}

void FramePool::trim() {
  buffers_.release(static_cast<std::size_t>(buffer(size_) - buffers_.data()), buffers_.size());
  std::ranges::sort(vacated_);
  for (auto run = vacated_.begin(); run != vacated_.end();) {
    const auto begin = static_cast<std::size_t>(*run - home_mapping_->data());
    std::size_t end = begin;
    for (; run != vacated_.end() && *run == home_mapping_->data() + end; ++run) end += page_size_;
    home_mapping_->release(begin, end);
  }
  vacated_.clear();
}

}  // namespace mtvm::memory

#include "memory/node/server/unpacked_pages.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mtvm::memory::node {

UnpackedPages::UnpackedPages(std::size_t page_size, Quota& quota, std::function<void()> on_drop)
    : page_size_(page_size),
      quota_(quota),
      charge_(quota),
      on_drop_(std::move(on_drop)),
      packer_(page_size) {}

const std::byte* UnpackedPages::find(std::uint64_t page) const {
  const auto found = copies_.find(page);
  return found == copies_.end() ? nullptr : found->second;
}

const std::byte* UnpackedPages::add(std::uint64_t page, const PagePieces& packed,
                                    bool was_read_before) {
  make_room();
  Bytes whole = packed[0];
  if (!packed[1].empty()) {
    joined_.assign(packed[0].begin(), packed[0].end());
    joined_.insert(joined_.end(), packed[1].begin(), packed[1].end());
    whole = joined_;
  }
  std::byte* copy = chunks_[chunk_].data() + offset_;
  if (!packer_.unpack(whole, copy)) {
    throw Refusal(RefusalCause::gone, fmt::format("page {} is damaged", page));
  }
  offset_ += page_size_;
  if (was_read_before) ++repeats_;
  return copies_[page] = copy;
}

void UnpackedPages::make_room() {
  // The first chunk stays in the processor's cache.
  if (chunks_.empty()) chunks_.emplace_back(std::max(page_size_, batch_bytes));
  if (offset_ < chunks_[chunk_].size()) return;
  if (chunk_ + 1 == chunks_.size()) {
    const std::size_t growth = copies_.size() * page_size_;  // That doubles the room.
    if (repeats_ <= copies_.size() / 2 || quota_.used() + growth > quota_.limit() / 4 * 3) {
      drop_all();
      return;
    }
    charge_.add(growth);
    chunks_.emplace_back(growth);
  }
  ++chunk_;
  offset_ = 0;
}

void UnpackedPages::drop_all() {
  on_drop_();
  copies_.clear();
  chunk_ = offset_ = repeats_ = 0;
}

void UnpackedPages::shrink() {
  if (chunks_.size() <= 1) return;
  drop_all();
  copies_.rehash(0);
  chunks_.erase(chunks_.begin() + 1, chunks_.end());
  charge_.clear();
}

void UnpackedPages::shrink_if_node_is_full() {
  if (quota_.used() > quota_.limit() / 8 * 7) shrink();
}

}  // namespace mtvm::memory::node

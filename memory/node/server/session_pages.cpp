#include "memory/node/server/session_pages.h"

#include <algorithm>

#include "memory/node/protocol.h"

namespace mtvm::memory::node {

void SessionPages::write(std::uint64_t page, std::uint64_t epoch, Bytes packed) {
  store(page, epoch, packed);
  if (packed.size() == page_size_) compressed_up_to_ = std::min(compressed_up_to_, page);
}

void SessionPages::write_thriftily(std::uint64_t page, std::uint64_t epoch, Bytes packed) {
  // A marker may hold pointers to the snapshot's uncompressed pages, so those must stay in place.
  if (!snapshot_) {
    // Two of these free the room that the write takes, if pages shrink to two thirds or less.
    compress_next_older_page();
    compress_next_older_page();
  }
  store(page, epoch, packed.size() == page_size_ ? packer_.pack(packed.data()) : packed);
}

void SessionPages::store(std::uint64_t page, std::uint64_t epoch, Bytes packed) {
  if (page >= max_pages) {
    throw Refusal(RefusalCause::bad_request, "a page number passes the limit of 2^32");
  }
  preserve(page, epoch);
  StoredPage& entry = current_.entry(page);
  if (!entry) ++count_;
  shelves_.put(entry, packed);
}

void SessionPages::compress_next_older_page() {
  const std::uint64_t page = current_.next(compressed_up_to_, max_pages);
  compressed_up_to_ = page + 1;
  if (const std::byte* room = current_.find(page).room) {
    if (const Bytes packed = packer_.pack(room); packed.size() < page_size_) {
      shelves_.put(current_.entry(page), packed);
    }
  }
}

void SessionPages::drop(std::uint64_t first, std::uint64_t end, std::uint64_t epoch) {
  for (auto page = current_.next(first, end); page < end; page = current_.next(page + 1, end)) {
    preserve(page, epoch);
    if (StoredPage& entry = current_.entry(page)) {
      shelves_.remove(entry);
      --count_;
    }
  }
}

void SessionPages::preserve(std::uint64_t page, std::uint64_t epoch) {
  if (!snapshot_ || epoch <= snapshot_->epoch) return;
  StoredPage& old = snapshot_->set_aside.entry(page);
  if (old) return;
  if (current_.find(page)) {
    shelves_.move(current_.entry(page), old);
    --count_;
  } else {
    old.size = absent;
  }
}

void SessionPages::hold(std::uint64_t epoch) {
  release();
  snapshot_ = std::make_shared<Snapshot>(epoch, quota_);
}

void SessionPages::release() {
  if (!snapshot_) return;
  PageIndex& old = snapshot_->set_aside;
  for (auto page = old.next(0, max_pages); page < max_pages; page = old.next(page + 1, max_pages)) {
    if (old.find(page).size != absent) shelves_.remove(old.entry(page));
  }
  snapshot_.reset();
}

StoredPage SessionPages::find_in_snapshot(std::uint64_t page) const {
  const StoredPage old = snapshot_->set_aside.find(page);
  if (!old) return current_.find(page);
  return old.size == absent ? StoredPage{} : old;
}

}  // namespace mtvm::memory::node

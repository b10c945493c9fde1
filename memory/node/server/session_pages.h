#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "memory/node/server/page_index.h"
#include "memory/node/server/page_pool.h"
#include "memory/node/server/page_shelves.h"
#include "memory/node/server/quota.h"
#include "memory/options.h"
#include "memory/page_packing.h"

namespace mtvm::memory::node {

// One session's pages on a node. While a snapshot is held, a page's first write or drop of a later
// epoch sets its old version aside. Changes throw Refusal.
class SessionPages {
 public:
  // It exists from `hold` until `release`. Readers keep a weak pointer, and so notice its end.
  struct Snapshot {
    Snapshot(std::uint64_t held_epoch, Quota& quota) : epoch(held_epoch), set_aside(quota) {}

    std::uint64_t epoch;
    PageIndex set_aside;
  };

  SessionPages(std::size_t page_size, Quota& quota)
      : page_size_(page_size),
        quota_(quota),
        pool_(page_size, quota),
        shelves_(page_size, pool_),
        packer_(page_size),
        current_(quota) {}

  [[nodiscard]] std::size_t page_size() const { return page_size_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] const PageIndex& current() const { return current_; }
  PagePool& pool() { return pool_; }
  [[nodiscard]] const PageShelves& shelves() const { return shelves_; }
  PagePacker& packer() { return packer_; }

  void write(std::uint64_t page, std::uint64_t epoch, Bytes packed);
  // The same for a node that is filling up. It compresses the page if the client did not, and also
  // a few of those that were stored uncompressed while there was plenty of room.
  void write_thriftily(std::uint64_t page, std::uint64_t epoch, Bytes packed);
  void drop(std::uint64_t first, std::uint64_t end, std::uint64_t epoch);

  void hold(std::uint64_t epoch);
  void release();
  [[nodiscard]] std::weak_ptr<const Snapshot> snapshot() const { return snapshot_; }
  // The page as it was at the snapshot, which must be held. Empty if the snapshot has no such page.
  [[nodiscard]] StoredPage find_in_snapshot(std::uint64_t page) const;

 private:
  // In `set_aside`, an entry of this size means that the page did not exist at the snapshot.
  static constexpr std::uint64_t absent = 2 * max_page_size;

  void store(std::uint64_t page, std::uint64_t epoch, Bytes packed);
  void compress_next_older_page();
  // Takes the page out of `current_` if a change of this epoch would spoil the snapshot.
  void preserve(std::uint64_t page, std::uint64_t epoch);

  std::size_t page_size_;
  Quota& quota_;
  PagePool pool_;
  PageShelves shelves_;
  PagePacker packer_;
  PageIndex current_;
  std::uint64_t count_ = 0;
  std::shared_ptr<Snapshot> snapshot_;
  // Each page below this one has been compressed, or found not to compress.
  std::uint64_t compressed_up_to_ = 0;
};

}  // namespace mtvm::memory::node

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "memory/node/messages.h"
#include "memory/node/server/quota.h"
#include "memory/page_packing.h"
#include "memory/system/mapping.h"

namespace mtvm::memory::node {

// Unpacked copies of the compressed pages that a mark is reading. Most marks need each page once,
// so there is room for only a few, and when that is full they are all dropped. But a mark of
// scattered data keeps returning to its pages. The room then grows, while the quota has plenty.
class UnpackedPages {
 public:
  // `on_drop` is called whenever the pointers that were returned so far become invalid.
  UnpackedPages(std::size_t page_size, Quota& quota, std::function<void()> on_drop);

  [[nodiscard]] bool is_in_use() const { return !chunks_.empty(); }
  // Null if there is no copy.
  [[nodiscard]] const std::byte* find(std::uint64_t page) const;
  // Makes a copy, and may drop all the others. Throws Refusal if the page is damaged.
  const std::byte* add(std::uint64_t page, const PagePieces& packed, bool was_read_before);

  // Gives back the room that was charged to the quota. The second does so only if that is nearly
  // used up, so that the copies do not cause a write to be refused.
  void shrink();
  void shrink_if_node_is_full();

 private:
  void make_room();
  void drop_all();

  std::size_t page_size_;
  Quota& quota_;
  Charge charge_;  // For all chunks but the first, which counts among the connection's buffers.
  std::function<void()> on_drop_;
  PagePacker packer_;
  std::vector<std::byte> joined_;
  std::vector<Mapping> chunks_;
  // The next copy goes to this offset in this chunk.
  std::size_t chunk_ = 0;
  std::size_t offset_ = 0;
  std::unordered_map<std::uint64_t, const std::byte*> copies_;
  std::size_t repeats_ = 0;  // How many of the copies are of pages that had been read before.
};

}  // namespace mtvm::memory::node

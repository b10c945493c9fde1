#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "memory/net/deadline.h"
#include "memory/node/marker.h"
#include "memory/node/messages.h"
#include "memory/node/server/gathered_stripes.h"
#include "memory/node/server/node.h"
#include "memory/node/server/unpacked_pages.h"
#include "memory/system/mapping.h"

namespace mtvm::memory::node {

// A node's part in one mark: it scans or marks a session's snapshot, and accounts for the pages
// that it reads. Every call but `is_current` needs the snapshot to be held still, and may throw.
class SnapshotVisit final : private SnapshotPages {
 public:
  SnapshotVisit(MemoryNode& node, const SessionPages& pages);

  [[nodiscard]] bool is_current() const { return !snapshot_.expired(); }

  // Answers a request and returns true. If it returns false instead, call `work` until that has
  // answered.
  bool serve(Message& request, net::ByteQueue& output);
  // Marks for one short slice of time. Returns whether it has now answered the request.
  bool work(net::ByteQueue& output);

 private:
  [[nodiscard]] unsigned page_shift() const override {
    return std::countr_zero(pages_.page_size());
  }
  [[nodiscard]] bool owns(std::uint64_t page) const override {
    return share_.contains(page << page_shift()) || is_gathered(page);
  }
  const std::uint64_t* read(std::uint64_t page) override;
  [[nodiscard]] bool is_gathered(std::uint64_t page) const {
    return gathered_ && gathered_->contains(page << page_shift());
  }
  // Any charge may make the node give the copies up, while pointers into them are in use.
  [[nodiscard]] std::shared_ptr<SessionPages> hold_copies() const {
    return gathered_ ? gathered_->pages() : nullptr;
  }

  void scan(std::uint64_t address, Payload& payload, net::ByteQueue& output);
  void begin_mark(std::uint64_t bitmap_words, Payload& payload);
  void begin_step(Payload& payload);
  void copy_stripe(std::uint64_t stripe, net::ByteQueue& output) const;
  bool keep_stripe(std::uint64_t stripe, Payload& copies);

  MemoryNode& node_;
  const SessionPages& pages_;
  std::weak_ptr<const SessionPages::Snapshot> snapshot_;
  Share share_;
  std::optional<GatheredStripes> gathered_;
  Charge bitmaps_charge_;
  // Charged for the tasks that the marker has been given since it last ran out of work.
  Charge tasks_charge_;
  std::vector<std::uint64_t> pages_read_;
  std::uint64_t digest_ = 0;
  std::optional<Mapping> bitmap_memory_;
  std::span<std::uint64_t> bitmap_;
  std::unique_ptr<Marker> marker_;
  UnpackedPages unpacked_;
  std::vector<MarkTask> elsewhere_;
  net::Clock::time_point step_began_{};
};

}  // namespace mtvm::memory::node

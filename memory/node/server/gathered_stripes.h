#pragma once

#include <cstdint>
#include <memory>
#include <unordered_set>

#include "memory/node/messages.h"
#include "memory/node/server/session_pages.h"

namespace mtvm::memory::node {

class MemoryNode;

// Copies of other nodes' stripes of a snapshot, which one visit marks as if they were its own. They
// only make a mark quicker, so the node gives them up before it would refuse anyone for its quota.
class GatheredStripes {
 public:
  GatheredStripes(MemoryNode& node, std::size_t page_size);
  GatheredStripes(const GatheredStripes&) = delete;
  GatheredStripes& operator=(const GatheredStripes&) = delete;
  ~GatheredStripes();

  // Takes the payload of `keep_stripe`. Returns false, and keeps nothing, if the copies would then
  // have more of the quota than is left free. Throws Refusal.
  bool add(std::uint64_t stripe, Payload& copies);
  [[nodiscard]] bool contains(std::uint64_t address) const {
    return stripes_.contains(Share::stripe_of(address));
  }

  // The copies last while the result is held, even if they are given up meanwhile. Throws Refusal
  // if they already have been.
  [[nodiscard]] std::shared_ptr<SessionPages> pages() const;
  void give_up() { pages_.reset(); }

 private:
  MemoryNode& node_;
  std::shared_ptr<SessionPages> pages_;
  std::unordered_set<std::uint64_t> stripes_;
};

}  // namespace mtvm::memory::node

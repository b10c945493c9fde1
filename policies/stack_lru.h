#pragma once

#include <vector>

#include "policies/policy.h"

namespace mtvm::policies {

// The MT machine's LRU without timestamps: the resident page farthest from the faulting one leaves
// (the lower, of two equally far). A stack moves one page at a time, so its resident pages form a
// window, and on such a walk this is both LRU and OPT. After a jump it is neither.
class StackLru final : public Policy {
 public:
  static constexpr const char* name = "stack-lru";
  static constexpr const char* summary =
      "LRU for a stack, without timestamps: the page farthest from the fault leaves";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::none; }
  void hit(FrameId /*frame*/) override {}
  void admit(PageId page, FrameId frame) override;
  FrameId evict(std::optional<PageId> incoming) override;
  [[nodiscard]] std::vector<FrameId> resident() const override;

 private:
  struct Entry {
    PageId page;
    FrameId frame;
  };

  template <class Before>
  void sift_up(std::size_t position, Before before);
  template <class Before>
  FrameId remove(std::size_t position, Before before);

  // An interval heap (van Leeuwen and Wood, 1993): entries 2n and 2n+1 are the least and greatest
  // pages at or below node n. A std::map would take four times the memory, more than the budget
  // allows a frame, and with 16 frames it replayed the trace of scripts/bench-replay 1.5 times
  // slower.
  std::vector<Entry> heap_;
  PageId last_fault_{};
};

}  // namespace mtvm::policies

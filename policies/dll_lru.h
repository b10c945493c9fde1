#pragma once

#include "policies/containers/frame_list.h"
#include "policies/containers/frame_table.h"

namespace mtvm::policies {

// Exact LRU on a circular doubly linked list: a reference moves its frame to the back, and the
// frame at the front leaves.
class DllLru final : public Policy {
 public:
  static constexpr const char* name = "dll-lru";
  static constexpr const char* summary =
      "Least recently used, on a circular doubly linked list (also 'lru')";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::all; }
  void hit(FrameId frame) override { order_.move_to_back(frame); }
  void admit(PageId /*page*/, FrameId frame) override { order_.push_back(frame); }
  FrameId evict(std::optional<PageId> /*incoming*/) override { return order_.pop_front(); }

  [[nodiscard]] std::vector<FrameId> resident() const override { return frames_of(order_); }

 private:
  FrameList order_;
};

}  // namespace mtvm::policies

#pragma once

#include "policies/containers/frame_list.h"
#include "policies/containers/frame_table.h"

namespace mtvm::policies {

// The page used most recently leaves: the best online choice for a loop that does not fit.
class Mru final : public Policy {
 public:
  static constexpr const char* name = "mru";
  static constexpr const char* summary = "Most recently used";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::all; }
  void hit(FrameId frame) override { order_.move_to_back(frame); }
  void admit(PageId /*page*/, FrameId frame) override { order_.push_back(frame); }

  FrameId evict(std::optional<PageId> /*incoming*/) override {
    const FrameId victim = order_.back();
    order_.erase(victim);
    return victim;
  }

  [[nodiscard]] std::vector<FrameId> resident() const override {
    const std::vector<FrameId> frames = frames_of(order_);
    return {frames.rbegin(), frames.rend()};
  }

 private:
  FrameList order_;
};

}  // namespace mtvm::policies

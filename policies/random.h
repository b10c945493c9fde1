#pragma once

#include <vector>

#include "policies/policy.h"
#include "policies/scatter.h"

namespace mtvm::policies {

// Every resident page is equally likely to leave. The sequence is fixed, not taken from --seed, so
// that a replay makes the same choices as the run.
class Random final : public Policy {
 public:
  static constexpr const char* name = "random";
  static constexpr const char* summary = "Any resident page, from a fixed pseudo-random sequence";

  using Policy::Policy;

  // Draw number `count` (from 1) of the sequence, below `limit`.
  static std::size_t draw(std::uint64_t count, std::size_t limit) {
    return (scatter(PageId{scatter(PageId{count})}) >> 32U) * limit >> 32U;
  }

  [[nodiscard]] Hearing hearing() const override { return Hearing::none; }
  void hit(FrameId /*frame*/) override {}
  void admit(PageId /*page*/, FrameId frame) override { frames_.push_back(frame); }

  FrameId evict(std::optional<PageId> /*incoming*/) override {
    FrameId& place = frames_[draw(++draws_, frames_.size())];
    const FrameId victim = place;
    place = frames_.back();
    frames_.pop_back();
    return victim;
  }

  [[nodiscard]] std::vector<FrameId> resident() const override { return frames_; }

 private:
  std::vector<FrameId> frames_;
  std::uint64_t draws_ = 0;
};

}  // namespace mtvm::policies

#pragma once

#include "policies/containers/frame_queue.h"
#include "policies/containers/frame_table.h"

namespace mtvm::policies {

// The page that came in first leaves first. Hits change nothing.
class Fifo final : public Policy {
 public:
  static constexpr const char* name = "fifo";
  static constexpr const char* summary = "First in, first out";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::none; }
  void hit(FrameId /*frame*/) override {}
  void admit(PageId /*page*/, FrameId frame) override { queue_.push(frame); }
  FrameId evict(std::optional<PageId> /*incoming*/) override { return queue_.pop(); }

  [[nodiscard]] std::vector<FrameId> resident() const override { return frames_of(queue_); }

 private:
  FrameQueue queue_;
};

}  // namespace mtvm::policies

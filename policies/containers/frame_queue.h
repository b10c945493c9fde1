#pragma once

#include <deque>
#include <vector>

#include "policies/policy.h"

namespace mtvm::policies {

// A first-in, first-out queue of frames.
class FrameQueue {
 public:
  [[nodiscard]] std::size_t size() const { return frames_.size(); }
  [[nodiscard]] bool empty() const { return frames_.empty(); }

  void push(FrameId frame) { frames_.push_back(frame); }
  FrameId pop() {
    const FrameId oldest = frames_.front();
    frames_.pop_front();
    return oldest;
  }

  // Oldest first.
  void append_to(std::vector<FrameId>& frames) const {
    frames.insert(frames.end(), frames_.begin(), frames_.end());
  }

 private:
  std::deque<FrameId> frames_;
};

}  // namespace mtvm::policies

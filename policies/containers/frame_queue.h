#pragma once

#include <vector>

#include "policies/policy.h"

namespace mtvm::policies {

// A first-in, first-out queue of frames, in a ring whose size is a power of two.
class FrameQueue {
 public:
  [[nodiscard]] std::size_t size() const { return back_ - front_; }
  [[nodiscard]] bool empty() const { return back_ == front_; }

  void push(FrameId frame) {
    if (size() > mask_) [[unlikely]] {
      grow();
    }
    ring_[back_++ & mask_] = frame;
  }

  FrameId pop() { return ring_[front_++ & mask_]; }

  // Oldest first.
  void append_to(std::vector<FrameId>& frames) const {
    for (std::size_t position = front_; position != back_; ++position) {
      frames.push_back(ring_[position & mask_]);
    }
  }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<FrameId> larger;
    larger.reserve(2 * ring_.size());
    append_to(larger);
    front_ = 0;
    back_ = larger.size();
    larger.resize(2 * ring_.size());
    ring_.swap(larger);
    mask_ = ring_.size() - 1;
  }

  std::vector<FrameId> ring_{FrameId{}};
  std::size_t mask_ = 0;
  std::size_t front_ = 0;
  std::size_t back_ = 0;
};

}  // namespace mtvm::policies

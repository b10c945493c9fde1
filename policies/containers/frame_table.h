#pragma once

#include <vector>

#include "policies/policy.h"

namespace mtvm::policies {

// What a policy knows about each frame. It grows as frames are admitted.
template <class Value>
class FrameTable {
 public:
  Value& operator[](FrameId frame) { return values_[number(frame)]; }
  const Value& operator[](FrameId frame) const { return values_[number(frame)]; }

  // For a frame that may be new.
  void set(FrameId frame, const Value& value) {
    if (number(frame) >= values_.size()) [[unlikely]] {
      grow(frame);
    }
    values_[number(frame)] = value;
  }

 private:
  [[gnu::noinline]] void grow(FrameId frame) { values_.resize(std::size_t{number(frame)} + 1); }

  std::vector<Value> values_;
};

// The frames of several lists or queues, one after another.
template <class... Lists>
std::vector<FrameId> frames_of(const Lists&... lists) {
  std::vector<FrameId> frames;
  (lists.append_to(frames), ...);
  return frames;
}

}  // namespace mtvm::policies

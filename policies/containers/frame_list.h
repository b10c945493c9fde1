#pragma once

#include <vector>

#include "policies/policy.h"

namespace mtvm::policies {

// A circular doubly linked list of frames, oldest at the front. Links are 32-bit indices, half the
// size of pointers, and survive growth.
class FrameList {
 public:
  // Before the front and after the back.
  static constexpr FrameId end{~std::uint32_t{0}};

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] FrameId front() const { return next(end); }
  [[nodiscard]] FrameId back() const { return previous(end); }
  [[nodiscard]] FrameId next(FrameId frame) const { return links_[slot(frame)].next; }
  [[nodiscard]] FrameId previous(FrameId frame) const { return links_[slot(frame)].previous; }

  void insert_after(FrameId place, FrameId frame) {
    if (slot(frame) >= links_.size()) [[unlikely]] {
      grow(frame);
    }
    link(place, frame);
    ++size_;
  }
  void push_back(FrameId frame) { insert_after(back(), frame); }

  void erase(FrameId frame) {
    unlink(frame);
    --size_;
  }
  FrameId pop_front() {
    const FrameId frame = front();
    erase(frame);
    return frame;
  }

  void move_to_back(FrameId frame) {
    unlink(frame);
    link(back(), frame);
  }

  void append_to(std::vector<FrameId>& frames) const {
    for (FrameId frame = front(); frame != end; frame = next(frame)) {
      frames.push_back(frame);
    }
  }

 private:
  struct Links {
    FrameId previous = end;
    FrameId next = end;
  };

  // `end` wraps round to slot 0.
  static std::uint32_t slot(FrameId frame) { return number(frame) + 1; }

  void link(FrameId place, FrameId frame) {
    const FrameId following = next(place);
    links_[slot(frame)] = {place, following};
    links_[slot(place)].next = frame;
    links_[slot(following)].previous = frame;
  }
  void unlink(FrameId frame) {
    const Links links = links_[slot(frame)];
    links_[slot(links.previous)].next = links.next;
    links_[slot(links.next)].previous = links.previous;
  }
  [[gnu::noinline]] void grow(FrameId frame) { links_.resize(std::size_t{slot(frame)} + 1); }

  std::vector<Links> links_ = std::vector<Links>(1);
  std::size_t size_ = 0;
};

}  // namespace mtvm::policies

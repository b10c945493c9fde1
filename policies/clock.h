#pragma once

#include "policies/containers/frame_queue.h"
#include "policies/containers/frame_table.h"

namespace mtvm::policies {

// Second chance (Corbato, 1968). A reference sets the frame's bit, and so does loading it. The hand
// passes over set bits, clearing them, and evicts at the first clear one. The queue's front is the
// hand.
class Clock final : public Policy {
 public:
  static constexpr const char* name = "clock";
  static constexpr const char* summary = "Second chance; loading a page sets its bit";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::watched; }
  void hit(FrameId frame) override { bits_[frame] = Bit::set; }

  void admit(PageId /*page*/, FrameId frame) override {
    bits_.set(frame, Bit::set);
    ring_.push(frame);
  }

  FrameId evict(std::optional<PageId> /*incoming*/) override {
    FrameId frame = ring_.pop();
    while (bits_[frame] == Bit::set) {
      bits_[frame] = Bit::clear;
      watch(frame);
      ring_.push(frame);
      frame = ring_.pop();
    }
    return frame;
  }

  [[nodiscard]] std::vector<FrameId> resident() const override { return frames_of(ring_); }

 private:
  enum class Bit : std::uint8_t { clear, set };

  FrameQueue ring_;
  FrameTable<Bit> bits_;
};

}  // namespace mtvm::policies

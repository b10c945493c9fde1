#pragma once

#include <vector>

#include "policies/containers/frame_list.h"
#include "policies/containers/frame_table.h"

namespace mtvm::policies {

// The page with the fewest references since it was loaded leaves; of those, the least recently
// used. One list holds the frames in that order. Frames with equal counts form a group that knows
// its last member, so every step takes constant time.
class Lfu final : public Policy {
 public:
  static constexpr const char* name = "lfu";
  static constexpr const char* summary =
      "Least frequently used since loading; ties go to the least recently used";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::all; }

  void hit(FrameId frame) override {
    Group& group = groups_[group_of_[frame]];
    const std::uint64_t count = group.count + 1;
    const FrameId following = order_.next(group.last);
    if (group.size == 1 && !has_count(following, count)) {
      group.count = count;
      return;
    }
    leave(frame);
    join(frame, count, following);
  }

  void admit(PageId /*page*/, FrameId frame) override {
    join(frame, 1, order_.next(FrameList::end));
  }

  FrameId evict(std::optional<PageId> /*incoming*/) override {
    const FrameId victim = order_.front();
    leave(victim);
    return victim;
  }

  [[nodiscard]] std::vector<FrameId> resident() const override { return frames_of(order_); }

 private:
  struct Group {
    std::uint64_t count = 0;
    FrameId last{};
    std::uint32_t size = 0;
  };

  [[nodiscard]] bool has_count(FrameId frame, std::uint64_t count) const {
    return frame != FrameList::end && groups_[group_of_[frame]].count == count;
  }

  void leave(FrameId frame) {
    Group& group = groups_[group_of_[frame]];
    group.last = group.last == frame ? order_.previous(frame) : group.last;
    if (--group.size == 0) unused_groups_.push_back(group_of_[frame]);
    order_.erase(frame);
  }

  // `following` is the first frame whose count is at least `count`.
  void join(FrameId frame, std::uint64_t count, FrameId following) {
    const std::uint32_t index = has_count(following, count)
                                    ? group_of_[following]
                                    : new_group(count, order_.previous(following));
    Group& group = groups_[index];
    order_.insert_after(group.last, frame);
    group.last = frame;
    ++group.size;
    group_of_.set(frame, index);
  }

  std::uint32_t new_group(std::uint64_t count, FrameId after) {
    if (unused_groups_.empty()) {
      unused_groups_.push_back(static_cast<std::uint32_t>(groups_.size()));
      groups_.emplace_back();
    }
    const std::uint32_t index = unused_groups_.back();
    unused_groups_.pop_back();
    groups_[index] = {.count = count, .last = after};
    return index;
  }

  FrameList order_;
  FrameTable<std::uint32_t> group_of_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> unused_groups_;
};

}  // namespace mtvm::policies

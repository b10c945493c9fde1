#pragma once

#include <algorithm>
#include <vector>

#include "policies/containers/frame_list.h"
#include "policies/containers/frame_table.h"
#include "policies/containers/ghost_list.h"

namespace mtvm::policies {

// Low inter-reference recency set (Jiang and Zhang, 2002). Most frames hold LIR pages, which never
// leave; the other 1% (at least one) hold a queue of HIR pages. A HIR page that is referenced again
// sooner than the oldest LIR page trades places with it.
//
// The paper's stack S is implicit: after pruning it holds exactly the pages referenced since the
// oldest LIR page was, so comparing two times tests membership. S keeps at most twice as many
// non-resident pages as there are frames.
class Lirs final : public Policy {
 public:
  static constexpr const char* name = "lirs";
  static constexpr const char* summary =
      "LIRS, with 1% HIR frames and at most two remembered pages a frame";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::all; }

  void hit(FrameId frame) override {
    Entry& entry = entries_[frame];
    if (entry.low) {
      entry.time = ++now_;
      low_.move_to_back(frame);
    } else {
      high_.erase(frame);
      place(frame, in_stack(entry.time));
    }
  }

  void admit(PageId page, FrameId frame) override {
    const GhostList::Slot ghost = ghosts_.erase(page);
    ghosts_.trim(2 * capacity());
    entries_.set(frame, {.page = page});
    place(frame, low_.size() < low_limit() ||
                     (ghost != GhostList::absent && in_stack(ghost_times_[ghost])));
  }

  FrameId evict(std::optional<PageId> /*incoming*/) override {
    demote_excess();
    const FrameId victim = high_.pop_front();
    const Entry& entry = entries_[victim];
    if (in_stack(entry.time)) {
      const GhostList::Slot ghost = ghosts_.push(entry.page);
      if (ghost >= ghost_times_.size()) ghost_times_.resize(std::size_t{ghost} + 1);
      ghost_times_[ghost] = entry.time;
    }
    return victim;
  }

  [[nodiscard]] std::vector<FrameId> resident() const override { return frames_of(high_, low_); }

 private:
  struct Entry {
    PageId page{};
    std::uint64_t time = 0;
    bool low = false;
  };

  [[nodiscard]] std::size_t low_limit() const {
    return capacity() - std::max<std::size_t>(1, capacity() / 100);
  }

  [[nodiscard]] bool in_stack(std::uint64_t time) const {
    return !low_.empty() && time > entries_[low_.front()].time;
  }

  void place(FrameId frame, bool low) {
    entries_[frame].time = ++now_;
    entries_[frame].low = low;
    if (low) {
      low_.push_back(frame);
      demote_excess();
    } else {
      high_.push_back(frame);
    }
  }

  void demote_excess() {
    while (low_.size() > low_limit()) {
      const FrameId frame = low_.pop_front();
      entries_[frame].low = false;
      high_.push_back(frame);
    }
  }

  FrameList low_;
  FrameList high_;
  FrameTable<Entry> entries_;
  GhostList ghosts_;
  std::vector<std::uint64_t> ghost_times_;
  std::uint64_t now_ = 0;
};

}  // namespace mtvm::policies

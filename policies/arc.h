#pragma once

#include <algorithm>
#include <utility>

#include "policies/containers/frame_list.h"
#include "policies/containers/frame_table.h"
#include "policies/containers/ghost_list.h"

namespace mtvm::policies {

// Adaptive replacement cache (Megiddo and Modha, 2003). Pages seen once (T1) and more than once
// (T2) each have an LRU list and a list of ghosts (B1, B2). A fault on a ghost moves T1's target
// size (p, a real number) in favour of the side that lost the page.
class Arc final : public Policy {
 public:
  static constexpr const char* name = "arc";
  static constexpr const char* summary = "Adaptive replacement cache, with a real-valued target";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::all; }

  void hit(FrameId frame) override {
    if (std::exchange(entries_[frame].frequent, true)) {
      frequent_.frames.move_to_back(frame);
    } else {
      recent_.frames.erase(frame);
      frequent_.frames.push_back(frame);
    }
  }

  FrameId evict(std::optional<PageId> incoming) override {
    if (!incoming) return replace(Origin::nowhere);
    const Origin origin = recall(*incoming);
    recalled_ = origin;
    if (origin == Origin::nowhere) {
      if (recent_.frames.size() >= capacity()) return recent_.frames.pop_front();
      trim_ghosts(1);
    }
    return replace(origin);
  }

  void admit(PageId page, FrameId frame) override {
    Origin origin = std::exchange(recalled_, Origin::unknown);
    if (origin == Origin::unknown) origin = recall(page);
    const bool frequent = origin != Origin::nowhere;
    entries_.set(frame, {page, frequent});
    (frequent ? frequent_ : recent_).frames.push_back(frame);
    trim_ghosts(0);  // Only a change of capacity leaves too many.
  }

  [[nodiscard]] std::vector<FrameId> resident() const override {
    return frames_of(recent_.frames, frequent_.frames);
  }

 private:
  enum class Origin : std::uint8_t { unknown, nowhere, recent, frequent };

  struct Side {
    FrameList frames;
    GhostList ghosts;
  };
  struct Entry {
    PageId page;
    bool frequent;
  };

  // Takes the page from the ghosts, and adapts the target if it was one.
  Origin recall(PageId page) {
    const auto recent_ghosts = static_cast<double>(recent_.ghosts.size());
    const auto frequent_ghosts = static_cast<double>(frequent_.ghosts.size());
    if (recent_.ghosts.erase(page) != GhostList::absent) {
      move_target(std::max(1.0, frequent_ghosts / recent_ghosts));
      return Origin::recent;
    }
    if (frequent_.ghosts.erase(page) != GhostList::absent) {
      move_target(-std::max(1.0, recent_ghosts / frequent_ghosts));
      return Origin::frequent;
    }
    return Origin::nowhere;
  }

  void move_target(double step) {
    target_ = std::clamp(target_ + step, 0.0, static_cast<double>(capacity()));
  }

  // Leaves room for `arriving` pages in T1 + B1 <= c and in T1 + T2 + B1 + B2 <= 2c.
  void trim_ghosts(std::size_t arriving) {
    const auto room = [](std::size_t limit, std::size_t used) {
      return limit - std::min(limit, used);
    };
    const std::size_t recent = recent_.frames.size() + arriving;
    recent_.ghosts.trim(room(capacity(), recent));
    frequent_.ghosts.trim(
        room(2 * capacity(), recent + recent_.ghosts.size() + frequent_.frames.size()));
  }

  FrameId replace(Origin origin) {
    const auto recent = static_cast<double>(recent_.frames.size());
    const bool over_target = recent > target_ || (origin == Origin::frequent && recent == target_);
    Side& side = frequent_.frames.empty() || (recent > 0 && over_target) ? recent_ : frequent_;
    const FrameId victim = side.frames.pop_front();
    side.ghosts.push(entries_[victim].page);
    return victim;
  }

  Side recent_;
  Side frequent_;
  FrameTable<Entry> entries_;
  double target_ = 0;
  Origin recalled_ = Origin::unknown;  // From `evict` to `admit`.
};

}  // namespace mtvm::policies

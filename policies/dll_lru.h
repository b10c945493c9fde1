#pragma once

#include <boost/intrusive/list.hpp>
#include <vector>

#include "policies/policy.h"

namespace mtvm::policies {

// Exact LRU on a circular doubly linked list: a reference moves its frame to the back, and the
// frame at the front leaves.
class DllLru final : public Policy {
 public:
  static constexpr const char* name = "dll-lru";
  static constexpr const char* summary =
      "Least recently used, on a circular doubly linked list (also 'lru')";

  using Policy::Policy;

  [[nodiscard]] Hearing hearing() const override { return Hearing::all; }

  void hit(FrameId frame) override {
    Node& node = nodes_[number(frame)];
    order_.erase(List::s_iterator_to(node));
    order_.push_back(node);
  }

  void admit(PageId /*page*/, FrameId frame) override {
    if (number(frame) >= nodes_.size()) [[unlikely]] {
      grow(frame);
    }
    order_.push_back(nodes_[number(frame)]);
  }

  FrameId evict(std::optional<PageId> /*incoming*/) override {
    const FrameId victim = frame_of(order_.front());
    order_.pop_front();
    // The next eviction writes to this cold node: 4% in scripts/bench-replay.
    __builtin_prefetch(List::node_traits::get_next(order_.begin().pointed_node()));
    return victim;
  }

  // With this, replay takes references in groups. All ones if no page is resident.
  [[nodiscard]] FrameId least_recent() const {
    return order_.empty() ? FrameId{~0U} : frame_of(order_.front());
  }

  [[nodiscard]] std::vector<FrameId> resident() const override {
    std::vector<FrameId> frames;
    for (const Node& node : order_) {
      frames.push_back(frame_of(node));
    }
    return frames;
  }

 private:
  struct Node : boost::intrusive::list_base_hook<
                    boost::intrusive::link_mode<boost::intrusive::normal_link>> {};
  using List = boost::intrusive::list<Node, boost::intrusive::constant_time_size<false>>;

  [[nodiscard]] FrameId frame_of(const Node& node) const {
    return static_cast<FrameId>(&node - nodes_.data());
  }

  // Links are pointers, so moving the nodes means linking them afresh.
  [[gnu::noinline]] void grow(FrameId needed) {
    const std::vector<FrameId> frames = resident();
    order_.clear();
    nodes_.resize(2 * std::size_t{number(needed)} + 1);
    for (const FrameId frame : frames) {
      order_.push_back(nodes_[number(frame)]);
    }
  }

  std::vector<Node> nodes_;
  List order_;
};

}  // namespace mtvm::policies

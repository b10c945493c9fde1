#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "memory/net/background_task.h"
#include "memory/net/poller.h"
#include "memory/store/nodes/link.h"
#include "memory/store/remote.h"

namespace mtvm::memory::node {

// The nodes of one space: which of them hold each lane, and what happens when one fails. A lane is
// the part of the space that goes to one node when there are no replicas (memory/node/protocol.h).
//
// Invariant: every holder of a lane has been sent every change to it. A node that misses one is
// lost for good, and another becomes a holder only after the whole lane has been copied to it.
// Failures are dealt with only inside `wait` and `drain`.
class NodeGroup {
 public:
  NodeGroup(const StoreOptions& options, Wire& wire);
  ~NodeGroup();

  [[nodiscard]] std::size_t lane_count() const { return holders_.size(); }
  [[nodiscard]] std::size_t lane_of(std::uint64_t page) const {
    return Share::lane_of(page * options_.page_size, lane_count());
  }
  // Never empty. Reads go to the first.
  [[nodiscard]] std::span<NodeLink* const> holders(std::size_t lane) const {
    return holders_[lane];
  }
  [[nodiscard]] const std::deque<NodeLink>& links() const { return links_; }
  [[nodiscard]] std::size_t pages_in_batch() const {
    return std::max<std::size_t>(1, batch_bytes / options_.page_size);
  }
  [[nodiscard]] const Patience& patience() const { return patience_; }

  // Throws if the store has failed.
  Ticket next_ticket();
  // Sends what has been enqueued on any link.
  void send();
  // For requests that nobody waits for.
  void broadcast(const NodeRequest& request);

  void wait(Ticket ticket);
  bool is_done(Ticket ticket);
  // Waits for every request.
  void drain();

 private:
  void open_sessions();
  void leave();
  void renew_leases(net::EventLoop& loop) const;
  [[nodiscard]] bool awaits(Ticket ticket) const;
  bool pump();
  [[nodiscard]] bool is_idle() const;
  template <class Condition>
  void settle(Condition finished);
  // One step of a wait that has had no answer since `began`: it sleeps, or reconnects to a node
  // that is overdue. Returns false if it gave a node up.
  bool sleep_or_mend(net::Clock::time_point began);
  [[nodiscard]] net::Duration patience_for(const NodeLink& link) const;
  // Reconnects, or else gives the node up and returns false.
  bool mend(NodeLink& link, net::Clock::time_point quiet_since, net::Deadline end);
  [[nodiscard]] bool is_last_copy(const NodeLink& link) const;
  void lose(NodeLink& link, const std::string& cause);
  void restore_replicas();
  // The least loaded node that could take a copy of the lane. Null if there is none.
  NodeLink* spare_for(std::size_t lane);
  void copy_lane(std::size_t lane, NodeLink& target);

  StoreOptions options_;
  Patience patience_;
  net::EventLoop loop_;
  std::deque<NodeLink> links_;
  std::vector<std::vector<NodeLink*>> holders_;
  Ticket last_ticket_ = 0;
  bool lost_a_node_ = false;  // Since replicas were last restored.
  FailureLatch latch_;
  net::Poller poller_;
  std::optional<net::BackgroundTask> lease_keeper_;
};

}  // namespace mtvm::memory::node

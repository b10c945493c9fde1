#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "memory/store/nodes/site.h"
#include "memory/store/store.h"
#include "memory/store/wire.h"

namespace mtvm::memory::node {

// The answer to a `list`.
struct PageList {
  std::size_t lane;
  std::uint64_t next = 0;
  std::vector<std::uint64_t> pages{};
};

// A request is kept until it is answered, so that it can be sent again. Its buffers belong to
// whoever called the store.
struct NodeRequest {
  MessageKind kind;
  Ticket ticket;
  std::uint64_t argument = 0;
  std::vector<std::uint64_t> words{};
  std::vector<const std::byte*> sources{};  // A write's pages.
  std::vector<std::byte*> targets{};        // A read's.
  PageList* list = nullptr;
  std::uint64_t sequence = 0;
};

// The evaluator's queue of requests to one node. It outlasts any one connection: when that breaks,
// requests wait here until `reconnect`.
class NodeLink {
 public:
  // A handshake that takes longer than `handshake_time` is tried again.
  NodeLink(net::EventLoop& loop, std::shared_ptr<Site> site, net::Duration handshake_time,
           Wire& wire)
      : loop_(loop), site_(std::move(site)), handshake_time_(handshake_time), wire_(wire) {}

  [[nodiscard]] const std::shared_ptr<Site>& site() const { return site_; }
  [[nodiscard]] bool is_lost() const { return site_->lost; }
  [[nodiscard]] bool is_connected() const { return client_ != nullptr; }
  [[nodiscard]] const std::deque<NodeRequest>& pending() const { return pending_; }
  [[nodiscard]] bool awaits(Ticket ticket) const;
  [[nodiscard]] net::Clock::time_point last_reply() const { return last_reply_; }
  // When it first tried to reconnect since the last reply, if it has.
  [[nodiscard]] std::optional<net::Clock::time_point> mending_since() const {
    return mending_since_;
  }
  // Whether any wait for this node, for any space or mark, has timed out since the last reply.
  [[nodiscard]] bool was_silent() const { return site_->last_silence->load() > last_reply_; }
  // Why the last connection broke, and whether the node itself refused.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }
  [[nodiscard]] std::optional<RefusalCause> refusal() const { return refusal_; }

  // These two block. While connections are refused, `reconnect` tries only for `grace`.
  std::optional<Welcome> open(net::Deadline deadline);
  bool reconnect(net::Deadline deadline, net::Duration grace);

  // These never block. A request that is only enqueued leaves at the next `send` or `pump`. `pump`
  // says whether a request was answered.
  void enqueue(NodeRequest request);
  void send();
  void submit(NodeRequest request) {
    enqueue(std::move(request));
    send();
  }
  bool pump();
  // Makes the event loop wake when `pump` may get further. It must be connected.
  void watch() { client_->stream().watch(); }

  // Gives the node up, and returns what it never answered.
  std::deque<NodeRequest> abandon();
  // Ends the session if it can, and touches no buffer.
  void leave(net::Deadline deadline);

 private:
  // Does something with the connection; if that fails, notes why and drops the connection.
  template <class Action>
  bool attempt(Action action);
  void connect(Role role, net::Deadline deadline);
  void transmit(const NodeRequest& request);
  void complete(const NodeRequest& request, Message& reply) const;

  net::EventLoop& loop_;
  std::shared_ptr<Site> site_;
  net::Duration handshake_time_;
  Wire& wire_;
  std::unique_ptr<Client> client_;
  std::deque<NodeRequest> pending_;
  std::uint64_t last_sequence_ = 0;
  net::Clock::time_point last_reply_{};
  std::optional<net::Clock::time_point> mending_since_;
  unsigned reconnections_ = 0;  // Since the last reply.
  std::string trouble_;
  std::optional<RefusalCause> refusal_;
  unsigned connections_refused_ = 0;  // In a row.
};

}  // namespace mtvm::memory::node

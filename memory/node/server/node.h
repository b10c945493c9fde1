#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "memory/net/deadline.h"
#include "memory/node/marker.h"
#include "memory/node/protocol.h"
#include "memory/node/server/quota.h"
#include "memory/node/server/session_pages.h"
#include "memory/node/server/traffic_meter.h"

namespace mtvm::memory::node {

class Conversation;
class GatheredStripes;

inline constexpr std::size_t max_sessions = 4096;

struct NodeSettings {
  std::uint64_t quota_bytes = 0;
  net::Duration lease = std::chrono::seconds(60);
  std::string version{};
};

// What a node keeps for one space of one run. It outlives a lost connection by the length of the
// lease.
struct HostedSession {
  HostedSession(std::uint64_t session_number, const Token& session_token, std::size_t page_size,
                Quota& quota)
      : number(session_number), token(session_token), pages(page_size, quota) {}

  std::uint64_t number;  // For logs, which must not show the token.
  Token token;
  SessionPages pages;
  bool may_compress = false;  // See Hello.
  std::uint64_t last_sequence = 0;
  // The conversation that may use the pages. Without one, the session ends a lease after
  // `last_heard`.
  const Conversation* owner = nullptr;
  net::Clock::time_point last_heard{};
};

// Everything that a memory node holds. It knows nothing of sockets.
class MemoryNode {
 public:
  MemoryNode(NodeSettings settings, const MarkingRules& rules);

  [[nodiscard]] const MarkingRules& rules() const { return rules_; }
  [[nodiscard]] net::Duration lease() const { return settings_.lease; }
  Quota& quota() { return quota_; }
  [[nodiscard]] bool is_filling_up() const { return quota_.used() > quota_.limit() / 2; }
  [[nodiscard]] Welcome welcome(const HostedSession& session) const;
  [[nodiscard]] NodeStatus status() const;

  // Callers must not keep these pointers, except as weak ones, so that `close` frees the pages.
  // These two throw Refusal.
  std::shared_ptr<HostedSession> open(std::uint64_t page_size);
  [[nodiscard]] std::shared_ptr<HostedSession> find(const Token& token) const;
  void close(const HostedSession& session);

  // Ends the sessions whose leases have run out, and gives unused memory back.
  void sweep(net::Clock::time_point now);
  [[nodiscard]] bool needs_sweep() const;

  TrafficMeter received;
  TrafficMeter sent;
  std::uint64_t saved_traffic_bytes = 0;
  std::uint64_t connections = 0;
  std::uint64_t marks_begun = 0;
  std::set<GatheredStripes*> gathered;  // Each enters and removes itself.

 private:
  NodeSettings settings_;
  const MarkingRules& rules_;
  std::uint64_t id_ = 0;
  Quota quota_;
  std::map<Token, std::shared_ptr<HostedSession>> sessions_;
  std::uint64_t sessions_opened_ = 0;
};

}  // namespace mtvm::memory::node

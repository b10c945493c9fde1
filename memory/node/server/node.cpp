#include "memory/node/server/node.h"

#include <algorithm>
#include <bit>

#include "memory/node/server/gathered_stripes.h"
#include "memory/node/server/log.h"
#include "memory/options.h"
#include "memory/system/random.h"

namespace mtvm::memory::node {

MemoryNode::MemoryNode(NodeSettings settings, const MarkingRules& rules)
    : settings_(std::move(settings)), rules_(rules), quota_(settings_.quota_bytes, [this] {
        for (const auto& [token, session] : sessions_) session->pages.pool().cool_all();
        for (GatheredStripes* stripes : gathered) stripes->give_up();
      }) {
  fill_random(std::as_writable_bytes(std::span(&id_, 1)));
}

Welcome MemoryNode::welcome(const HostedSession& session) const {
  return {id_, session.token, static_cast<std::uint64_t>(lease() / std::chrono::milliseconds(1))};
}

NodeStatus MemoryNode::status() const {
  NodeStatus status{.version = {},
                    .layout_version = rules_.layout_version(),
                    .quota_bytes = quota_.limit(),
                    .used_bytes = quota_.used(),
                    .pages = 0,
                    .sessions = sessions_.size(),
                    .connections = connections,
                    .marks_begun = marks_begun,
                    .received = received.figures(net::Clock::now()),
                    .sent = sent.figures(net::Clock::now()),
                    .saved_memory_bytes = 0,
                    .saved_traffic_bytes = saved_traffic_bytes};
  settings_.version.copy(status.version.data(), status.version.size());
  for (const auto& [token, session] : sessions_) {
    status.pages += session->pages.count();
    status.saved_memory_bytes += session->pages.shelves().saved_bytes();
  }
  return status;
}

std::shared_ptr<HostedSession> MemoryNode::open(std::uint64_t page_size) {
  if (!std::has_single_bit(page_size) || page_size < min_page_size || page_size > max_page_size) {
    throw Refusal(RefusalCause::bad_request, fmt::format("{} is not a page size", page_size));
  }
  if (sessions_.size() >= max_sessions) {
    throw Refusal(RefusalCause::busy,
                  fmt::format("the node is at its limit of {} sessions", max_sessions));
  }
  Token token;
  fill_random(std::as_writable_bytes(std::span(token)));
  return sessions_[token] =
             std::make_shared<HostedSession>(++sessions_opened_, token, page_size, quota_);
}

std::shared_ptr<HostedSession> MemoryNode::find(const Token& token) const {
  const auto found = sessions_.find(token);
  if (found == sessions_.end()) {
    throw Refusal(RefusalCause::gone, "the node was restarted, or this run's lease there ran out");
  }
  return found->second;
}

void MemoryNode::close(const HostedSession& session) { sessions_.erase(Token(session.token)); }

void MemoryNode::sweep(net::Clock::time_point now) {
  std::erase_if(sessions_, [&](const auto& entry) {
    HostedSession& session = *entry.second;
    if (session.owner == nullptr && now - session.last_heard >= lease()) {
      log(Severity::warning, "session {}: the lease ran out; freed {} pages", session.number,
          session.pages.count());
      return true;
    }
    session.pages.pool().cool_unused();
    return false;
  });
}

bool MemoryNode::needs_sweep() const {
  return std::ranges::any_of(sessions_, [](const auto& entry) {
    return entry.second->owner == nullptr || entry.second->pages.pool().has_warm_room();
  });
}

}  // namespace mtvm::memory::node

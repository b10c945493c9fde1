#include "memory/store/nodes/node_group.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "memory/option_values.h"

namespace mtvm::memory::node {
namespace {

using namespace std::chrono_literals;

bool is_among(const std::vector<NodeLink*>& links, const NodeLink& link) {
  return std::ranges::find(links, &link) != links.end();
}

}  // namespace

NodeGroup::NodeGroup(const StoreOptions& options, Wire& wire)
    : options_(options), patience_(options.remote) {
  const std::vector<std::string> addresses = split_list(options.address);
  if (addresses.size() > max_nodes) {
    throw OptionError(fmt::format("the {} store has {} nodes; the limit is {}",
                                  name_of(options.space), addresses.size(), max_nodes));
  }
  if (options.remote.replicas > addresses.size()) {
    throw OptionError(fmt::format("--replicas {} needs as many nodes, but {} has {}",
                                  options.remote.replicas, options.name(), addresses.size()));
  }
  const auto tls = net::tls_from_secret_file(options.remote.secret_file);
  const Hello hello{.role = Role::open,
                    .layout_version = options.remote.layout_version,
                    .page_size = options.page_size,
                    .may_compress = options.remote.compress != AutoSwitch::off};
  for (const std::string& address : addresses) {
    links_.emplace_back(loop_, std::make_shared<Site>(net::parse_endpoint(address), tls, hello),
                        patience_.answer / 3, wire);
  }
  holders_.resize(links_.size());
  for (std::size_t lane = 0; lane < lane_count(); ++lane) {
    for (std::size_t copy = 0; copy < options.remote.replicas; ++copy) {
      holders_[lane].push_back(&links_[(lane + copy) % links_.size()]);
    }
  }
  try {
    open_sessions();
  } catch (...) {
    leave();
    throw;
  }
}

NodeGroup::~NodeGroup() {
  lease_keeper_.reset();
  leave();
}

void NodeGroup::leave() {
  const auto deadline = net::Deadline::after(patience_.farewell);
  for (NodeLink& link : links_) link.leave(deadline);
}

void NodeGroup::open_sessions() {
  std::map<std::uint64_t, const NodeLink*> seen;
  std::uint64_t shortest_lease = 3'600'000;
  for (NodeLink& link : links_) {
    const net::Clock::time_point began = net::Clock::now();
    const net::Deadline end{began + patience_for(link)};
    const std::optional<Welcome> welcome = link.open(end);
    if (!welcome) {
      if (end.passed()) *link.site()->last_silence = began;
      lose(link, link.trouble());
      continue;
    }
    if (const auto [other, is_new] = seen.emplace(welcome->node_id, &link); !is_new) {
      throw OptionError(fmt::format("{} and {} are the same node",
                                    other->second->site()->endpoint.to_string(),
                                    link.site()->endpoint.to_string()));
    }
    shortest_lease = std::min(shortest_lease, welcome->lease_milliseconds);
  }
  restore_replicas();
  lease_keeper_.emplace(std::chrono::milliseconds(std::max<std::uint64_t>(shortest_lease / 4, 10)),
                        [this](net::EventLoop& loop) { renew_leases(loop); });
}

// A node keeps our pages while we are connected, and for a lease after that. A connection may break
// unnoticed while the evaluator is idle, so a brief visit now and then renews the lease.
void NodeGroup::renew_leases(net::EventLoop& loop) const {
  for (const NodeLink& link : links_) {
    try {
      if (!link.is_lost()) {
        link.site()->connect(loop, Role::visit, net::Deadline::after(patience_.answer));
      }
    } catch (const net::NetworkError&) {
      // The evaluator finds out for itself when it next needs the node.
    }
  }
}

Ticket NodeGroup::next_ticket() {
  latch_.check();
  return ++last_ticket_;
}

void NodeGroup::send() {
  for (NodeLink& link : links_) link.send();
}

void NodeGroup::broadcast(const NodeRequest& request) {
  constexpr std::size_t longest_queue = 4096;
  for (NodeLink& link : links_) {
    if (!link.is_lost()) link.submit(request);
  }
  if (std::ranges::any_of(
          links_, [](const NodeLink& link) { return link.pending().size() > longest_queue; })) {
    drain();
  }
}

bool NodeGroup::awaits(Ticket ticket) const {
  return std::ranges::any_of(links_,
                             [ticket](const NodeLink& link) { return link.awaits(ticket); });
}

bool NodeGroup::pump() {
  bool answered = false;
  for (NodeLink& link : links_) answered = link.pump() || answered;
  return answered;
}

void NodeGroup::wait(Ticket ticket) {
  // `awaits` assumes that each queue is in ticket order. A lost node's reads are moved to the ends
  // of other queues, which breaks that order, so then we wait for everything.
  settle([&] { return lost_a_node_ ? is_idle() : !awaits(ticket); });
  restore_replicas();
}

bool NodeGroup::is_done(Ticket ticket) {
  latch_.check();
  return std::ranges::all_of(links_, [ticket](NodeLink& link) {
    return !link.awaits(ticket) || (link.pump() && !link.awaits(ticket));
  });
}

void NodeGroup::drain() {
  settle([this] { return is_idle(); });
  restore_replicas();
}

bool NodeGroup::is_idle() const {
  return std::ranges::all_of(links_, [](const NodeLink& link) { return link.pending().empty(); });
}

template <class Condition>
void NodeGroup::settle(Condition finished) {
  latch_.check();
  std::optional<net::Clock::time_point> began;
  while (!finished()) {
    if (!pump() && !poller_.poll([this] { return pump(); })) {
      began = began.value_or(net::Clock::now());
      if (!sleep_or_mend(*began)) began.reset();
    }
  }
}

// When a node has been silent for half of the timeout, we try a new connection, because only the
// old one may be dead, as when a firewall has forgotten it. The second half is counted from that
// try. Otherwise a node could be given up merely because this process had been suspended.
bool NodeGroup::sleep_or_mend(net::Clock::time_point began) {
  net::Deadline wake = net::Deadline::after(patience_.answer);
  for (NodeLink& link : links_) {
    if (link.pending().empty()) continue;
    const net::Duration half = patience_for(link) / 2;
    const net::Clock::time_point quiet_since = std::max(began, link.last_reply());
    const net::Deadline halfway{quiet_since + half};
    const net::Clock::time_point tried = link.mending_since().value_or(net::Clock::now());
    const net::Deadline end{std::max(halfway.time, tried) + half};
    const net::Deadline next = link.mending_since() ? end : halfway;
    if (!link.is_connected() || next.passed()) return mend(link, quiet_since, end);
    link.watch();
    wake.time = std::min(wake.time, next.time);
  }
  loop_.wait(wake);
  return true;
}

net::Duration NodeGroup::patience_for(const NodeLink& link) const {
  return link.was_silent() ? patience_.farewell : patience_.answer;
}

bool NodeGroup::mend(NodeLink& link, net::Clock::time_point quiet_since, net::Deadline end) {
  // How long to retry refused connections. A TCP tunnel or proxy may be back in a moment, but a
  // Unix socket that refuses means that its node has ended.
  const net::Duration grace = link.site()->endpoint.is_unix() ? 0ms
                              : is_last_copy(link)            ? 2000ms
                                                              : 100ms;
  if (link.reconnect(end, grace)) return true;
  if (end.passed()) *link.site()->last_silence = quiet_since;
  lose(link, link.is_connected() ? net::Silence().what() : link.trouble());
  return false;
}

bool NodeGroup::is_last_copy(const NodeLink& link) const {
  return std::ranges::any_of(holders_, [&link](const std::vector<NodeLink*>& holders) {
    return holders.size() == 1 && holders[0] == &link;
  });
}

void NodeGroup::lose(NodeLink& link, const std::string& cause) {
  const std::string node = link.site()->endpoint.to_string();
  const std::string store = fmt::format("{} store {}", name_of(options_.space), node);
  const std::deque<NodeRequest> unanswered = link.abandon();
  if (is_last_copy(link) || link.refusal() == RefusalCause::quota ||
      link.refusal() == RefusalCause::incompatible) {
    latch_.fail(store, last_ticket_ == 0 ? cause
                                         : fmt::format("{}; the {} pages that it held are lost",
                                                       cause, name_of(options_.space)));
  }
  if (options_.remote.warn != nullptr) {
    options_.remote.warn(fmt::format("{}: {}; going on with its replicas", store, cause));
  }
  lost_a_node_ = true;
  for (std::vector<NodeLink*>& holders : holders_) std::erase(holders, &link);
  for (const NodeRequest& request : unanswered) {
    if (request.kind == MessageKind::read) {
      holders_[lane_of(request.words[0])][0]->submit(request);
    } else if (request.kind == MessageKind::list) {
      holders_[request.list->lane][0]->submit(request);
    }
  }
}

void NodeGroup::restore_replicas() {
  while (std::exchange(lost_a_node_, false)) {
    for (std::size_t lane = 0; lane < lane_count(); ++lane) {
      NodeLink* spare = nullptr;
      while (holders_[lane].size() < options_.remote.replicas && (spare = spare_for(lane))) {
        copy_lane(lane, *spare);
      }
    }
  }
}

NodeLink* NodeGroup::spare_for(std::size_t lane) {
  const auto load = [this](const NodeLink& link) {
    return std::ranges::count_if(holders_, [&](const auto& held) { return is_among(held, link); });
  };
  NodeLink* spare = nullptr;
  for (NodeLink& link : links_) {
    if (!link.is_lost() && !is_among(holders_[lane], link) &&
        (spare == nullptr || load(link) < load(*spare))) {
      spare = &link;
    }
  }
  return spare;
}

// The program waits during the copy, so no page changes. Only current pages are copied, so the
// target cannot help to mark a snapshot that was taken earlier.
void NodeGroup::copy_lane(std::size_t lane, NodeLink& target) {
  const auto finish = [this](NodeLink& link, NodeRequest request) {
    if (!link.is_lost()) link.submit(std::move(request));
    settle([this] { return is_idle(); });
  };
  Share share{.lane_count = lane_count()};
  share.add(lane);
  const auto share_words = Payload(bytes_of(share)).take_all<std::uint64_t>();
  std::vector<std::byte> buffer(pages_in_batch() * options_.page_size);

  for (PageList list{.lane = lane}; list.next != no_more && !target.is_lost();) {
    finish(*holders_[lane][0], {.kind = MessageKind::list,
                                .ticket = last_ticket_,
                                .argument = list.next,
                                .words = share_words,
                                .list = &list});
    for (std::size_t next = 0; next < list.pages.size() && !target.is_lost();) {
      NodeRequest read{MessageKind::read, last_ticket_};
      for (; next < list.pages.size() && read.words.size() < pages_in_batch(); ++next) {
        read.targets.push_back(&buffer[read.words.size() * options_.page_size]);
        read.words.push_back(list.pages[next]);
      }
      finish(*holders_[lane][0], read);
      finish(target, {.kind = MessageKind::write,
                      .ticket = last_ticket_,
                      .words = read.words,
                      .sources = {read.targets.begin(), read.targets.end()}});
    }
  }
  if (!target.is_lost()) holders_[lane].push_back(&target);
}

}  // namespace mtvm::memory::node

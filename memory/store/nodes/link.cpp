#include "memory/store/nodes/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mtvm::memory::node {
namespace {

// One handshake may fail by accident. This many in a row mean that the node is refusing us.
constexpr unsigned most_connections_refused = 3;

}  // namespace

template <class Action>
bool NodeLink::attempt(Action action) {
  try {
    action();
    return true;
  } catch (const net::NetworkError& error) {
    trouble_ = error.what();
    const bool refused = dynamic_cast<const net::ConnectionRefused*>(&error) != nullptr;
    connections_refused_ = refused ? connections_refused_ + 1 : 0;
    if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) refusal_ = refusal->cause();
    client_.reset();
    return false;
  }
}

void NodeLink::connect(Role role, net::Deadline deadline) {
  client_ = site_->connect(loop_, role, deadline.at_most(handshake_time_));
  connections_refused_ = 0;
}

bool NodeLink::awaits(Ticket ticket) const {
  return std::ranges::binary_search(pending_, ticket, {}, &NodeRequest::ticket);
}

std::optional<Welcome> NodeLink::open(net::Deadline deadline) {
  Welcome welcome{};
  for (unsigned count = 1; !attempt([&] {
         connect(Role::open, deadline);
         welcome = client_->greeting().take<Welcome>();
       });
       ++count) {
    if (refusal_ || count == most_connections_refused || deadline.passed()) return std::nullopt;
  }
  site_->hello.token = welcome.token;
  last_reply_ = net::Clock::now();
  return welcome;
}

bool NodeLink::reconnect(net::Deadline deadline, net::Duration grace) {
  mending_since_ = mending_since_.value_or(net::Clock::now());
  const net::Deadline listening = deadline.at_most(grace);
  while (!refusal_ && !deadline.passed() &&
         (connections_refused_ < most_connections_refused || !listening.passed())) {
    if (reconnections_++ > 0) {
      loop_.sleep_until(deadline.at_most(std::chrono::milliseconds(std::min(reconnections_, 50U))));
    }
    if (!deadline.passed() && attempt([&] { connect(Role::resume, deadline); })) {
      for (const NodeRequest& request : pending_) transmit(request);
      return true;
    }
  }
  return false;
}

void NodeLink::enqueue(NodeRequest request) {
  request.sequence = ++last_sequence_;
  pending_.push_back(std::move(request));
  if (client_) transmit(pending_.back());
}

void NodeLink::send() {
  if (client_) attempt([this] { client_->stream().send(); });
}

void NodeLink::transmit(const NodeRequest& request) {
  const Bytes words = std::as_bytes(std::span(request.words));
  MessageWriter message(
      client_->stream().output(),
      words.size() + room_for_pages(request.sources.size(), site_->hello.page_size));
  if (request.kind == MessageKind::write) {
    for (std::size_t index = 0; index < request.sources.size(); ++index) {
      message.add(bytes_of(request.words[index]));
      message.add_page({wire_.outgoing(request.sources[index])});
    }
  } else {
    message.add(words);
  }
  message.finish(request.kind, request.argument, request.sequence);
}

bool NodeLink::pump() {
  const std::size_t before = pending_.size();
  if (before == 0 || !client_) return false;
  attempt([this] {
    std::optional<Message> reply;
    while (!pending_.empty() && (reply = client_->poll_reply())) {
      complete(pending_.front(), *reply);
      pending_.pop_front();
    }
  });
  if (pending_.size() == before) return false;
  last_reply_ = net::Clock::now();
  mending_since_.reset();
  reconnections_ = 0;
  return true;
}

void NodeLink::complete(const NodeRequest& request, Message& reply) const {
  for (std::size_t index = 0; index < request.targets.size(); ++index) {
    if (!wire_.incoming(reply.payload.take_page(site_->hello.page_size), request.targets[index])) {
      throw Refusal(RefusalCause::gone,
                    fmt::format("page {} came back damaged", request.words[index]));
    }
  }
  if (request.list != nullptr) {
    request.list->next = reply.argument;
    request.list->pages = reply.payload.take_all<std::uint64_t>();
  }
}

std::deque<NodeRequest> NodeLink::abandon() {
  site_->lost = true;
  client_.reset();
  return std::exchange(pending_, {});
}

void NodeLink::leave(net::Deadline deadline) {
  // The connection may turn out to have broken while it was idle.
  for (int attempts = 2; attempts > 0 && !is_lost() && site_->hello.token != Token{}; --attempts) {
    const bool left = attempt([&] {
      if (!client_) {
        pending_.clear();
        connect(Role::resume, deadline);
      }
      put_message(client_->stream().output(), MessageKind::goodbye);
      for (std::size_t reply = 0; reply <= pending_.size(); ++reply) client_->await_reply(deadline);
    });
    if (left) abandon();
  }
}

}  // namespace mtvm::memory::node

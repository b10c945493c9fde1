#include "memory/store/redis/cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/crc.hpp>
#include <charconv>
#include <optional>
#include <utility>

namespace mtvm::memory::redis {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::string_view, 6> passing_errors{"TRYAGAIN",   "CLUSTERDOWN", "LOADING",
                                                         "MASTERDOWN", "READONLY",    "BUSY"};

// The address of a server that `informant` has named. A server that does not know its own host name
// gives an empty one or "?", which means the host by which we reached the informant.
net::Endpoint announced(std::string_view host, std::uint16_t port, const net::Endpoint& informant) {
  return {.host = host.empty() || host == "?" ? informant.host : std::string(host), .port = port};
}

std::span<redisReply* const> elements_of(const redisReply& reply) {
  return {reply.element, reply.type == REDIS_REPLY_ARRAY ? reply.elements : 0};
}

}  // namespace

std::size_t slot_of(std::string_view key) {
  boost::crc_xmodem_t crc;
  crc.process_bytes(key.data(), key.size());
  return crc.checksum() % slot_count;
}

template <class Action>
bool Cluster::attempt(Server& server, Action action) {
  try {
    action();
    return true;
  } catch (const net::NetworkError& error) {
    disconnect(server, error.what());
    return false;
  }
}

Cluster::Cluster(net::EventLoop& loop, Settings settings, Wire* wire, Finished finished)
    : loop_(loop),
      settings_(std::move(settings)),
      lease_milliseconds_(std::to_string(settings_.address.lease / 1ms)),
      wire_(wire),
      finished_(std::move(finished)) {
  slots_.assign(slot_count, &server_at(settings_.address.server));
  if (!ask_for_slots(net::Deadline::after(settings_.patience))) throw RedisError(trouble_);
}

std::string Cluster::key_of(const Command& command) const {
  return settings_.key_prefix + std::to_string(command.page);
}

Cluster::Server& Cluster::server_at(const net::Endpoint& endpoint) {
  const auto known = std::ranges::find(servers_, endpoint, &Server::endpoint);
  return known != servers_.end() ? *known : servers_.emplace_back(Server{endpoint});
}

Cluster::Server& Cluster::destination(const Job& job, std::string_view key) {
  return job.asked != nullptr ? *job.asked : *slots_[slot_of(key)];
}

void Cluster::submit(const Command& command) {
  ++unfinished_;
  dispatch({command});
}

void Cluster::dispatch(Job job) {
  const Command& command = job.command;
  if (winding_down_ && command.verb != Command::Verb::remove) {
    finish(command);
    return;
  }
  const std::string key = key_of(command);
  Server& server = destination(job, key);
  if (!server.connection) {
    put_off_.push_back(job);
    return;
  }
  RedisConnection& connection = *server.connection;
  job.follows_asking = std::exchange(job.asked, nullptr) != nullptr;
  if (job.follows_asking) connection.enqueue({"ASKING"});
  switch (command.verb) {
    case Command::Verb::get: connection.enqueue({"GET", key}); break;
    case Command::Verb::set: {
      const net::Bytes packed = wire_->outgoing(command.source);
      connection.enqueue({"SET",
                          key,
                          {reinterpret_cast<const char*>(packed.data()), packed.size()},
                          "PX",
                          lease_milliseconds_});
      break;
    }
    case Command::Verb::renew: connection.enqueue({"PEXPIRE", key, lease_milliseconds_}); break;
    case Command::Verb::remove: connection.enqueue({"DEL", key}); break;
  }
  server.sent.push_back(job);
}

bool Cluster::pump() {
  const std::size_t before = unfinished_;
  // A redirection may add a server, or give an earlier one more to send.
  for (std::size_t index = 0; index != servers_.size(); index += 1) {
    Server& server = servers_[index];
    attempt(server, [&] {
      Reply reply;
      while (!server.sent.empty() && (reply = server.connection->poll_reply())) {
        take_reply(server, *reply);
      }
    });
  }
  return unfinished_ != before;
}

void Cluster::take_reply(Server& server, const redisReply& reply) {
  if (std::exchange(server.sent.front().follows_asking, false)) return;
  const Job job = server.sent.front();
  server.sent.pop_front();
  if (reply.type == REDIS_REPLY_ERROR) {
    take_error(server, job, reply);
    return;
  }
  finish(job.command);
  if (job.command.verb != Command::Verb::get || winding_down_) return;
  if (reply.type == REDIS_REPLY_NIL) {
    throw RedisError(fmt::format(
        "page {} is gone; a maxmemory policy, a restart, a failover or its lease can drop a key",
        job.command.page));
  }
  if (reply.type != REDIS_REPLY_STRING ||
      !wire_->incoming(std::as_bytes(std::span(text_of(reply))), job.command.target)) {
    throw RedisError(fmt::format("page {} came back damaged", job.command.page));
  }
}

void Cluster::take_error(const Server& server, Job job, const redisReply& reply) {
  const std::string_view text = text_of(reply);
  const std::string_view code = text.substr(0, text.find(' '));
  trouble_ = printable_text_of(reply);
  if (code == "MOVED" || code == "ASK") {
    // `MOVED SLOT HOST:PORT`
    const std::string_view place = text.substr(text.rfind(' ') + 1);
    const std::size_t colon = place.rfind(':');
    std::uint16_t port = 0;
    std::from_chars(place.data() + (colon + 1), place.data() + place.size(), port);
    Server& other = server_at(announced(place.substr(0, colon), port, server.endpoint));
    (code == "ASK" ? job.asked : slots_[slot_of(key_of(job.command))]) = &other;
    // Two servers may redirect to each other until both have heard that a slot has moved, so after
    // two redirections the job is put off for a moment.
    if (++job.redirections <= 2) {
      dispatch(job);
      return;
    }
  } else if (std::ranges::find(passing_errors, code) == passing_errors.end()) {
    if (!winding_down_) {
      --unfinished_;
      throw RedisError(trouble_);
    }
    finish(job.command);
    return;
  }
  put_off_.push_back(job);
}

void Cluster::finish(const Command& command) {
  --unfinished_;
  finished_(command);
}

void Cluster::wait_until(const std::function<bool()>& condition) {
  while (!condition()) {
    if (!poll()) await_progress();
  }
}

bool Cluster::poll() {
  return pump() || (put_off_.empty() && poller_.poll([this] { return pump(); }));
}

void Cluster::await_progress() {
  const std::size_t before = unfinished_;
  const net::Duration half = settings_.patience / 2;
  net::Deadline end = net::Deadline::after(settings_.patience);
  bool has_reconnected = false;
  net::Duration pause{};
  do {
    if (end.passed() && (has_reconnected || !put_off_.empty())) throw RedisError(trouble_);
    if (!put_off_.empty()) {
      loop_.sleep_until(end.at_most(pause));
      pause = std::min<net::Duration>(pause + 2ms, 50ms);
      retry(end);
    } else if (has_reconnected) {
      await_replies(end);
    } else if (!await_replies({end.time - half})) {
      // Half of the patience has passed in silence. The connection may be dead, or a replica may
      // have taken over, so the jobs are sent again on new connections. The second half counts from
      // now, because the silence may only mean that this process was suspended.
      has_reconnected = true;
      end = net::Deadline::after(half);
    }
  } while (unfinished_ == before && !poll());
}

bool Cluster::await_replies(net::Deadline deadline) {
  for (const Server& server : servers_) {
    if (!server.sent.empty()) server.connection->stream().watch();
  }
  if (!deadline.passed() && loop_.wait(deadline)) return true;
  for (Server& server : servers_) {
    if (!server.sent.empty()) disconnect(server, net::Silence().what());
  }
  return false;
}

void Cluster::retry(net::Deadline deadline) {
  const auto turn = [&] { return deadline.at_most(settings_.patience / 4); };
  if (servers_.size() > 1) ask_for_slots(turn());
  std::vector<const Server*> tried;
  for (Job& job : std::exchange(put_off_, {})) {
    Server& server = destination(job, key_of(job.command));
    if (std::ranges::find(tried, &server) == tried.end() && !deadline.passed()) {
      tried.push_back(&server);
      if (!connect(server, turn())) job.asked = nullptr;
    }
    job.redirections = 0;
    dispatch(job);
  }
}

bool Cluster::connect(Server& server, net::Deadline deadline) {
  return server.connection || attempt(server, [&] {
           server.connection = std::make_unique<RedisConnection>(loop_, server.endpoint,
                                                                 settings_.address, deadline);
         });
}

void Cluster::disconnect(Server& server, std::string_view cause) {
  trouble_ = server.endpoint == settings_.address.server
                 ? std::string(cause)
                 : fmt::format("{}: {}", server.endpoint.host_and_port(), cause);
  server.connection.reset();
  put_off_.insert(put_off_.end(), server.sent.begin(), server.sent.end());
  server.sent.clear();
}

// Asks which server holds each slot, trying another server at each call. One that is not part of a
// cluster answers with an error, and so keeps every slot.
bool Cluster::ask_for_slots(net::Deadline deadline) {
  Server& informant = servers_[next_informant_++ % servers_.size()];
  return informant.sent.empty() && connect(informant, deadline) && attempt(informant, [&] {
           load_slots(informant, *informant.connection->call({"CLUSTER", "SLOTS"}, deadline));
         });
}

// Each range is its first slot, its last, the master and then the replicas.
void Cluster::load_slots(const Server& informant, const redisReply& ranges) {
  for (const redisReply* range : elements_of(ranges)) {
    const auto fields = elements_of(*range);
    for (std::size_t index = 2; index < fields.size(); ++index) {
      const auto place = elements_of(*fields[index]);
      if (place.size() < 2) throw net::NetworkError("a bad answer to CLUSTER SLOTS");
      Server& server = server_at(announced(
          text_of(*place[0]), static_cast<std::uint16_t>(place[1]->integer), informant.endpoint));
      const auto last = std::min<std::size_t>(fields[1]->integer, slot_count - 1);
      for (auto slot = static_cast<std::size_t>(fields[0]->integer); index == 2 && slot <= last;
           ++slot) {
        slots_[slot] = &server;
      }
    }
  }
}

void Cluster::wind_down(net::Duration patience) {
  winding_down_ = true;
  settings_.patience = patience;
}

}  // namespace mtvm::memory::redis

#include "memory/node/server/server.h"

#include <malloc.h>

#include <algorithm>

#include "memory/node/server/log.h"

namespace mtvm::memory::node {

Server::Server(const ServerOptions& options, const MarkingRules& rules)
    : options_(options),
      node_(options.node, rules),
      link_(options.delay, options.bandwidth),
      listener_(loop_, listener_options()),
      sweep_alarm_(loop_, [this] { sweep(); }) {}

net::ListenerOptions Server::listener_options() {
  return {.endpoint = options_.listen,
          .tls = net::tls_from_secret_file(options_.secret_file),
          .longest_silence = node_.lease(),
          .on_arrival = [this](net::Arrival arrival) { admit(std::move(arrival)); },
          .on_trouble = [](const std::string& message) { log_line(Severity::warning, message); }};
}

void Server::run() {
  loop_.run();
  log(Severity::info, "stopping; {} sessions end", node_.status().sessions);
}

void Server::admit(net::Arrival arrival) {
  if (connections_.size() >= options_.max_connections) {
    // The oldest connection without a handshake gives way, so that peers who connect and say
    // nothing cannot keep out the clients that have the secret.
    const auto stranger = std::ranges::find_if_not(connections_, &Connection::is_welcome);
    if (stranger == connections_.end()) {
      log(Severity::warning, "refused {}: at the limit of {} connections", arrival.peer,
          options_.max_connections);
      return;
    }
    close(*stranger, "no handshake yet, and its place is needed");
  }
  give_turn(connections_.emplace_back(loop_, std::move(arrival), node_, options_.handshake_time,
                                      link_, [this](Connection& ready) { give_turn(ready); }));
}

void Server::give_turn(Connection& connection) {
  try {
    connection.take_turn();
  } catch (const std::exception& error) {
    close(connection, error.what());
  }
  plan_sweep();
}

void Server::close(const Connection& connection, std::string_view reason) {
  log(connection.is_welcome() ? Severity::debug : Severity::info, "closed {}: {}",
      connection.peer(), reason);
  connections_.remove_if([&connection](const Connection& other) { return &other == &connection; });
}

// A sweep is planned only after some activity, or while there is more to free, so that an idle node
// never wakes.
void Server::plan_sweep() {
  if (!sweep_alarm_.is_set()) {
    sweep_alarm_.set(net::Clock::now() +
                     std::min<net::Duration>(std::chrono::seconds(1), node_.lease() / 4));
  }
}

void Server::sweep() {
  node_.sweep(net::Clock::now());
  if (node_.needs_sweep()) {
    plan_sweep();
  } else if (connections_.empty()) {
    malloc_trim(0);
  }
}

}  // namespace mtvm::memory::node

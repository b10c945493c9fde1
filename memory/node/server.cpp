#include "memory/node/server.h"

#include <malloc.h>

#include <csignal>
#include <list>
#include <utility>
// Boost 1.74's Asio needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "memory/net/stream.h"
#include "memory/node/conversation.h"
#include "memory/node/delay_line.h"
#include "memory/node/listening.h"
#include "memory/node/log.h"

namespace mtvm::memory::node {

namespace asio = boost::asio;
using boost::system::error_code;

// Lets Asio watch a descriptor that something else owns.
class Watch : public asio::posix::basic_stream_descriptor<asio::io_context::executor_type> {
 public:
  Watch(asio::io_context& events, int descriptor) : basic_stream_descriptor(events, descriptor) {}
  ~Watch() { release(); }
};

using Timer = asio::basic_waitable_timer<net::Clock, asio::wait_traits<net::Clock>,
                                         asio::io_context::executor_type>;

class Server::Loop {
 public:
  Loop(const ServerOptions& options, const MarkingRules& rules)
      : options_(options),
        tls_(net::TlsContext::from_secret_file(options.secret_file)),
        listening_(options.listen, tls_ != nullptr),
        node_(options.node, rules) {}

  void run();
  void plan_sweep();

 private:
  friend class Server;
  friend class Connection;

  void accept();
  void admit(Arrival arrival);

  ServerOptions options_;
  std::shared_ptr<const net::TlsContext> tls_;
  ListeningSocket listening_;
  Node node_;
  asio::io_context events_{1};
  Watch arrivals_{events_, listening_.descriptor()};
  Timer accept_pause_{events_};
  Timer sweep_timer_{events_};
  bool sweep_planned_ = false;
  asio::basic_signal_set<asio::io_context::executor_type> signals_{events_};
  // The only lasting owners. Handlers hold weak pointers, so to erase one closes it.
  std::list<std::shared_ptr<Connection>> connections_;
};

class Server::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Arrival arrival)
      : loop_(loop),
        stream_(std::move(arrival.socket), loop.tls_ ? loop.tls_->server_session() : nullptr),
        watch_(loop.events_, stream_.interest().fd),
        patience_(loop.events_),
        delay_timer_(loop.events_),
        conversation_(loop.node_, std::move(arrival.peer)) {
    if (loop.options_.delay > net::Duration::zero()) {
      delay_line_.emplace(loop.options_.delay);
    }
  }

  [[nodiscard]] bool is_welcome() const { return conversation_.is_welcome(); }

  void take_turn() {
    ++turn_;
    try {
      const bool has_more = serve();
      limit_stay();
      plan_turn(has_more);
    } catch (const std::exception& error) {
      close(error.what());
    }
    loop_.plan_sweep();
  }

  void close(std::string_view reason) {
    log(is_welcome() ? Severity::debug : Severity::info, "closed {}: {}", conversation_.peer(),
        reason);
    loop_.connections_.remove(shared_from_this());
  }

 private:
  // Calls `action` if the connection still exists then.
  template <class Action>
  auto handler(Action action) {
    return [target = weak_from_this(), action](const error_code& error = {}) {
      const std::shared_ptr<Connection> connection = target.lock();
      if (connection && error != asio::error::operation_aborted) {
        action(*connection);
      }
    };
  }

  // Serves a fair share, and says whether more can be done at once. A client that does not take its
  // replies is not read from, so its buffers stay small.
  bool serve() {
    constexpr int steps_in_turn = 16;
    net::ByteQueue& replies = delay_line_ ? delay_line_->entrance() : stream_.output();
    for (int step = 0; step < steps_in_turn; ++step) {
      if (has_room() && conversation_.step(stream_.input(), replies)) {
        if (conversation_.is_marking()) {
          break;
        }
        continue;
      }
      const bool was_full = !has_room();
      send();
      if (!stream_.output().empty() || !has_room() ||
          !(was_full || stream_.receive(bytes_to_receive(stream_.input())))) {
        return false;
      }
    }
    send();
    return true;
  }

  bool has_room() {
    return stream_.output().size() < batch_bytes && !(delay_line_ && delay_line_->is_full());
  }

  void send() {
    if (delay_line_) {
      delay_line_->advance(stream_.output());
    }
    stream_.send();
  }

  void plan_turn(bool has_more) {
    // Whichever event comes first takes the turn.
    const auto next_turn = handler([turn = turn_](Connection& connection) {
      if (connection.turn_ == turn) {
        connection.take_turn();
      }
    });
    if (has_more) {
      asio::post(loop_.events_, next_turn);
      return;
    }
    const bool sending = (stream_.interest().events & POLLOUT) != 0;
    if (const auto due = delay_line_ && !sending ? delay_line_->next_due() : std::nullopt) {
      // Timers are late, so the last stretch is polled.
      const net::Clock::time_point alarm = *due - std::chrono::microseconds(150);
      if (alarm <= net::Clock::now()) {
        asio::post(loop_.events_, next_turn);
        return;
      }
      delay_timer_.expires_at(alarm);
      delay_timer_.async_wait(next_turn);
    }
    if (sending || has_room()) {
      watch_.async_wait(sending ? Watch::wait_write : Watch::wait_read, next_turn);
    }
  }

  void limit_stay() {
    if (std::exchange(was_welcome_, is_welcome()) && !is_welcome()) {
      patience_.expires_after(loop_.options_.handshake_time);
      patience_.async_wait(handler([](Connection& connection) {
        if (!connection.is_welcome()) {
          connection.close("no handshake in time");
        }
      }));
    }
  }

  Loop& loop_;
  net::Stream stream_;
  Watch watch_;
  Timer patience_;
  Timer delay_timer_;
  std::optional<DelayLine> delay_line_;
  std::uint64_t turn_ = 0;
  bool was_welcome_ = true;  // So that the first turn starts the clock.
  Conversation conversation_;
};

void Server::Loop::run() {
  accept();
  net::Poller poller;
  while (!events_.stopped()) {
    if (events_.poll_one() == 0 && !poller.poll([this] { return events_.poll_one() != 0; })) {
      events_.run_one();
    }
  }
  log(Severity::info, "stopping; {} sessions end", node_.status().sessions);
}

void Server::Loop::accept() {
  const auto again = [this](const error_code& /*error*/) { accept(); };
  try {
    if (std::optional<Arrival> arrival = listening_.accept(node_.lease())) {
      admit(std::move(*arrival));
    }
    arrivals_.async_wait(Watch::wait_read, again);
  } catch (const std::exception& error) {
    log(Severity::warning, "cannot accept a connection: {}", error.what());
    accept_pause_.expires_after(std::chrono::milliseconds(100));
    accept_pause_.async_wait(again);
  }
}

void Server::Loop::admit(Arrival arrival) {
  if (arrival.is_other_user && !tls_) {
    log(Severity::warning, "refused {}: the socket is private", arrival.peer);
    return;
  }
  if (connections_.size() >= options_.max_connections) {
    // Strangers who connect and say nothing must not keep those with the secret out.
    const auto stranger = std::ranges::find_if_not(connections_, &Connection::is_welcome);
    if (stranger == connections_.end()) {
      log(Severity::warning, "refused {}: at the limit of {} connections", arrival.peer,
          options_.max_connections);
      return;
    }
    (*stranger)->close("no handshake yet, and its place is needed");
  }
  const auto connection = std::make_shared<Connection>(*this, std::move(arrival));
  connections_.push_back(connection);
  connection->take_turn();
}

void Server::Loop::plan_sweep() {
  if (std::exchange(sweep_planned_, true)) {
    return;
  }
  sweep_timer_.expires_after(std::min<net::Duration>(std::chrono::seconds(1), node_.lease() / 4));
  sweep_timer_.async_wait([this](const error_code& /*error*/) {
    sweep_planned_ = false;
    node_.sweep(net::Clock::now());
    if (node_.needs_sweep()) {
      plan_sweep();
    } else if (connections_.empty()) {
      malloc_trim(0);
    }
  });
}

Server::Server(const ServerOptions& options, const MarkingRules& rules)
    : loop_(std::make_unique<Loop>(options, rules)) {}

Server::~Server() = default;

const net::Endpoint& Server::endpoint() const { return loop_->listening_.endpoint(); }

void Server::stop_on_signals() {
  loop_->signals_.add(SIGTERM);
  loop_->signals_.add(SIGINT);
  loop_->signals_.async_wait([this](const error_code& /*error*/, int /*signal*/) { stop(); });
}

void Server::run() { loop_->run(); }

void Server::stop() { loop_->events_.stop(); }

}  // namespace mtvm::memory::node

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "memory/net/poller.h"
#include "memory/store/redis/connection.h"
#include "memory/store/wire.h"

namespace mtvm::memory::redis {

inline constexpr std::size_t slot_count = 16384;

// The slot in which a cluster keeps a key. It ignores Redis's rule for keys that contain a `{tag}`,
// since ours never do.
std::size_t slot_of(std::string_view key);

// A command on one page. It has a single key, so it never spans a cluster's slots, and it may be
// done twice without harm.
struct Command {
  enum class Verb : std::uint8_t { get, set, renew, remove };

  Verb verb;
  std::uint64_t page;
  Ticket ticket = 0;
  std::byte* target = nullptr;        // For `get`.
  const std::byte* source = nullptr;  // For `set`.
};

// The pages of one space as keys on a server, or on a cluster. It follows redirections, and tries
// again after passing failures, so commands may finish in any order. Calls throw RedisError.
class Cluster {
 public:
  struct Settings {
    Address address;
    std::string key_prefix;
    // How long to wait, while no command finishes, before giving up.
    net::Duration patience;
  };
  using Finished = std::function<void(const Command&)>;

  // `wire` may be null if there will be no `get` or `set`.
  Cluster(net::EventLoop& loop, Settings settings, Wire* wire, Finished finished);

  [[nodiscard]] std::size_t unfinished() const { return unfinished_; }
  // Queues the command. `pump` or `wait_until` sends it.
  void submit(const Command& command);
  // Sends and receives without blocking. Says whether a command finished.
  bool pump();
  void wait_until(const std::function<bool()>& condition);
  // Prepares for the store's end. From now on no `get` or `set` touches its buffer, and waits give
  // up after `patience`.
  void wind_down(net::Duration patience);

 private:
  struct Server;
  struct Job {
    Command command;
    // The server to which an ASK redirection has sent this job, for its next try only.
    Server* asked = nullptr;
    bool follows_asking = false;
    unsigned redirections = 0;
  };
  struct Server {
    net::Endpoint endpoint;
    std::unique_ptr<RedisConnection> connection{};
    std::deque<Job> sent{};
  };

  [[nodiscard]] std::string key_of(const Command& command) const;
  Server& server_at(const net::Endpoint& endpoint);
  Server& destination(const Job& job, std::string_view key);
  void dispatch(Job job);
  void take_reply(Server& server, const redisReply& reply);
  void take_error(const Server& server, Job job, const redisReply& reply);
  void finish(const Command& command);

  // Does something with a connection; if that fails, its jobs are put off.
  template <class Action>
  bool attempt(Server& server, Action action);
  bool connect(Server& server, net::Deadline deadline);
  void disconnect(Server& server, std::string_view cause);
  void load_slots(const Server& informant, const redisReply& ranges);
  bool ask_for_slots(net::Deadline deadline);
  // Calls `pump` repeatedly for as long as the Poller allows. Returns whether a command finished.
  bool poll();
  // Sleeps, reconnects and tries again until a command finishes, or the patience runs out.
  void await_progress();
  // Drops the connections that are still silent at the deadline, and then returns false.
  bool await_replies(net::Deadline deadline);
  void retry(net::Deadline deadline);

  net::EventLoop& loop_;
  Settings settings_;
  std::string lease_milliseconds_;
  Wire* wire_;
  Finished finished_;
  std::deque<Server> servers_;
  std::vector<Server*> slots_;
  std::vector<Job> put_off_;
  std::size_t unfinished_ = 0;
  std::size_t next_informant_ = 0;
  bool winding_down_ = false;
  std::string trouble_;  // Why the last job was put off.
  net::Poller poller_;
};

}  // namespace mtvm::memory::redis

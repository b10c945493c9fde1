// Each page is a key that expires, so a run that crashes leaves nothing for good. A thread renews
// the keys while the run lives.

#include "memory/store/redis/redis_store.h"

#include <fmt/core.h>

#include <bit>
#include <map>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "memory/net/background_task.h"
#include "memory/store/redis/cluster.h"
#include "memory/store/remote.h"
#include "memory/system/random.h"

namespace mtvm::memory::redis {
namespace {

// The pages that have keys. Threads may share it.
class StoredPages {
 public:
  void add(std::uint64_t page) {
    const std::scoped_lock lock(mutex_);
    words_[page / 64] |= std::uint64_t{1} << page % 64;
  }
  void remove(std::uint64_t page) {
    const std::scoped_lock lock(mutex_);
    if ((words_[page / 64] &= ~(std::uint64_t{1} << page % 64)) == 0) {
      words_.erase(page / 64);
    }
  }

  // Calls `visit` with those in [first, end), a batch at a time. It may change the set.
  template <class Visit>
  void in_batches(std::uint64_t first, std::uint64_t end, Visit visit) const {
    for (auto batch = some(first, end); !batch.empty(); batch = some(batch.back() + 1, end)) {
      visit(batch);
    }
  }

 private:
  std::vector<std::uint64_t> some(std::uint64_t first, std::uint64_t end) const {
    constexpr std::size_t enough = 1024;
    const std::scoped_lock lock(mutex_);
    std::vector<std::uint64_t> pages;
    for (auto word = words_.lower_bound(first / 64);
         word != words_.end() && word->first * 64 < end && pages.size() < enough; ++word) {
      for (std::uint64_t bits = word->second; bits != 0; bits &= bits - 1) {
        const std::uint64_t page = word->first * 64 + std::countr_zero(bits);
        if (page >= first && page < end) pages.push_back(page);
      }
    }
    return pages;
  }

  mutable std::mutex mutex_;
  std::map<std::uint64_t, std::uint64_t> words_;
};

class RedisStore final : public Store {
 public:
  explicit RedisStore(const StoreOptions& options)
      : name_(options.name()),
        patience_(options.remote),
        settings_{parse_address(options),
                  fmt::format("mtvm:{}:{}:", random_name(), name_of(options.space)),
                  patience_.answer},
        wire_(options, traffic()),
        cluster_(loop_, settings_, &wire_,
                 [this](const Command& command) { note_finished(command); }),
        lease_keeper_(settings_.address.lease / 3,
                      [this](net::EventLoop& loop) { renew_keys(loop); }) {}

  ~RedisStore() override {
    try {
      cluster_.wind_down(patience_.farewell);
      cluster_.wait_until([this] { return cluster_.unfinished() == 0; });
      send_for_all(cluster_, Command::Verb::remove);
    } catch (const std::exception&) {
      // The keys that could not be deleted will expire with their lease.
    }
  }

  Ticket read(std::span<const PageRead> pages) override {
    return transfer(pages.size(), [&](Ticket ticket) {
      for (const PageRead& page : pages) {
        submit({Command::Verb::get, number(page.page), ticket, page.to});
      }
      if (burst_.is_time_to_send(pages.size())) cluster_.pump();
    });
  }

  Ticket write(std::span<const PageWrite> pages, Epoch /*epoch*/) override {
    return transfer(pages.size(), [&](Ticket ticket) {
      for (const PageWrite& page : pages) {
        stored_.add(number(page.page));
        submit({Command::Verb::set, number(page.page), ticket, nullptr, page.from});
      }
      cluster_.pump();
    });
  }

  void drop(PageRange pages, Epoch /*epoch*/) override {
    request([&](Ticket ticket) {
      const std::uint64_t first = number(pages.first);
      stored_.in_batches(first, first + pages.count, [&](std::span<const std::uint64_t> batch) {
        for (const std::uint64_t page : batch) {
          submit({Command::Verb::remove, page, ticket});
          stored_.remove(page);
        }
      });
      cluster_.pump();
    });
  }

  void wait(Ticket ticket) override {
    guarded([&] {
      if (burst_.end()) cluster_.pump();
      wire_.time_wait(ticket,
                      [&] { cluster_.wait_until([&] { return !unfinished_.contains(ticket); }); });
    });
  }

  bool is_done(Ticket ticket) override {
    guarded([&] {
      if (burst_.end() || unfinished_.contains(ticket)) cluster_.pump();
    });
    if (unfinished_.contains(ticket)) return false;
    wire_.time_wait(ticket, [] {});
    return true;
  }

 private:
  template <class Action>
  void guarded(Action action) {
    latch_.check();
    try {
      action();
    } catch (const RedisError& error) {
      latch_.fail(name_, error.what());
    }
  }

  template <class Submit>
  Ticket request(Submit submit_all) {
    const Ticket ticket = ++last_ticket_;
    guarded([&] { submit_all(ticket); });
    return ticket;
  }

  template <class Submit>
  Ticket transfer(std::size_t pages, Submit submit_all) {
    return request(
        [&](Ticket ticket) { wire_.time_request(ticket, pages, [&] { submit_all(ticket); }); });
  }

  // Commands can finish out of order, so each waits until no other is under way for its page.
  void submit(const Command& command) {
    constexpr std::size_t longest_pipeline = 2048;
    if (busy_pages_.contains(command.page) || cluster_.unfinished() >= longest_pipeline) {
      cluster_.wait_until([&] {
        return !busy_pages_.contains(command.page) && cluster_.unfinished() < longest_pipeline;
      });
    }
    busy_pages_.insert(command.page);
    ++unfinished_[command.ticket];
    cluster_.submit(command);
  }

  void note_finished(const Command& command) {
    if (busy_pages_.erase(command.page) != 0 && --unfinished_[command.ticket] == 0) {
      unfinished_.erase(command.ticket);
    }
  }

  void send_for_all(Cluster& cluster, Command::Verb verb) const {
    stored_.in_batches(0, ~std::uint64_t{0}, [&](std::span<const std::uint64_t> batch) {
      for (const std::uint64_t page : batch) cluster.submit({verb, page});
      cluster.wait_until([&] { return cluster.unfinished() == 0; });
    });
  }

  void renew_keys(net::EventLoop& loop) const {
    try {
      Cluster cluster(loop, settings_, nullptr, [](const Command& /*command*/) {});
      send_for_all(cluster, Command::Verb::renew);
    } catch (const RedisError&) {
      // There is time for another try before the keys expire.
    }
  }

  std::string name_;
  Patience patience_;
  Cluster::Settings settings_;
  Wire wire_;
  ReadBurst burst_;
  StoredPages stored_;
  std::unordered_set<std::uint64_t> busy_pages_;
  std::unordered_map<Ticket, std::size_t> unfinished_;
  Ticket last_ticket_ = 0;
  FailureLatch latch_;
  net::EventLoop loop_;
  Cluster cluster_;
  net::BackgroundTask lease_keeper_;
};

}  // namespace
}  // namespace mtvm::memory::redis

namespace mtvm::memory {

std::unique_ptr<Store> open_redis_store(const StoreOptions& options) {
  if (options.remote.replicas > 1) {
    throw OptionError("--replicas is for nodes; Redis keeps its own replicas");
  }
  try {
    return std::make_unique<redis::RedisStore>(options);
  } catch (const redis::RedisError& error) {
    throw StoreError(options.name(), error.what());
  }
}

}  // namespace mtvm::memory

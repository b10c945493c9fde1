// Seeded runs of the real program on three real nodes, each behind a proxy. Faults strike after a
// random amount of traffic, so they land anywhere from the handshake to the last collection.

#include <array>
#include <catch2/catch.hpp>
#include <csignal>
#include <deque>
#include <map>
#include <mutex>
#include <random>

#include "tests/memory/support/proxy.h"
#include "tests/memory/support/test_node.h"
#include "tests/memory/support/workload.h"
#include "tests/support/node_process.h"

namespace mtvm::testing {
namespace {

enum class Fault : std::uint8_t { kill, freeze, restart, delay, cut, corrupt, swallow };
constexpr unsigned fault_kinds = 7;

class ChaosRun {
 public:
  explicit ChaosRun(unsigned seed) : random_(seed) {
    // The workload moves more than this even without replicas, so every planned fault strikes.
    compresses_ = seed % 2 == 1;
    const std::uint64_t traffic = compresses_ ? 512 << 10 : 8 << 20;
    replicas_ = seed % 4 == 3 ? 1 : 2;
    bool loses_a_node = false;
    for (unsigned count = seed % 5 == 4 ? 2 + random_() % 3 : 1; count > 0; --count) {
      const auto fault = static_cast<Fault>((plan_.empty() ? seed : random_()) % fault_kinds);
      plan_.emplace(random_() % (random_() % 8 == 0 ? 1000 : traffic), fault);
      is_slow_ = is_slow_ || fault == Fault::freeze || fault == Fault::swallow;
      loses_a_node = loses_a_node || fault <= Fault::restart;
    }
    must_finish_ = !loses_a_node || (replicas_ == 2 && plan_.size() == 1);
    if (seed % 3 == 0) {
      options_ = {"--secret-file", directory_.write("secret", "sixteen or more bytes")};
    }
    for (std::size_t index = 0; index < 3; ++index) {
      proxies_.emplace_back(nodes_.emplace_back(options_).address(),
                            [this, index](std::size_t bytes) { count_traffic(index, bytes); });
    }
  }

  void check() {
    options_.insert(
        options_.end(),
        {"--store", list_of(proxies_), "--replicas", std::to_string(replicas_), "--run-ahead", "on",
         "--timeout", is_slow_ ? "2" : "30", "--compress", compresses_ ? "on" : "off"});
    const Outcome outcome = Process(workload_command(options_)).wait();
    INFO(outcome.errors);
    if (outcome.status == 0 || must_finish_) {
      CHECK(outcome.status == 0);
      CHECK(outcome.output == workload_answer);
    } else {
      CHECK(outcome.status == 3);
      CHECK(outcome.output.empty());
      CHECK_THAT(outcome.errors, Catch::Contains(" store tcp://127.0.0.1:"));
    }
    const std::scoped_lock lock(mutex_);
    CHECK(faults_struck_ > 0);
  }

 private:
  void count_traffic(std::size_t index, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    traffic_ += bytes;
    for (; !plan_.empty() && plan_.begin()->first <= traffic_; plan_.erase(plan_.begin())) {
      strike(plan_.begin()->second, nodes_[index], proxies_[index]);
      ++faults_struck_;
    }
  }

  void strike(Fault fault, NodeProcess& node, Proxy& proxy) {
    switch (fault) {
      case Fault::kill: node.process().send_signal(SIGKILL); break;
      case Fault::freeze: node.process().send_signal(SIGSTOP); break;
      case Fault::restart: node.start(); break;
      case Fault::delay: proxy.delay(std::chrono::milliseconds(random_() % 200)); break;
      case Fault::cut: proxy.cut(); break;
      case Fault::corrupt: proxy.corrupt(random_()); break;
      case Fault::swallow: proxy.swallow(); break;
    }
  }

  std::mt19937 random_;
  unsigned replicas_;
  bool compresses_;
  bool is_slow_ = false;
  bool must_finish_ = false;
  TemporaryDirectory directory_;
  std::vector<std::string> options_;
  std::mutex mutex_;
  std::multimap<std::uint64_t, Fault> plan_;  // By the traffic at which they strike.
  std::uint64_t traffic_ = 0;
  unsigned faults_struck_ = 0;
  std::deque<NodeProcess> nodes_;
  std::deque<Proxy> proxies_;
};

void run_chaos(unsigned first_seed, unsigned end) {
  for (unsigned seed = first_seed; seed < end; ++seed) {
    CAPTURE(seed);
    ChaosRun(seed).check();
  }
}

TEST_CASE("chaos: each kind of fault") { run_chaos(0, fault_kinds); }
TEST_CASE("chaos: 200 runs", "[.full]") { run_chaos(0, 200); }

}  // namespace
}  // namespace mtvm::testing

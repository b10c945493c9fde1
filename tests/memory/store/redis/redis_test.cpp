// Against real servers. MTVM_REDIS_SERVER names another program than `redis-server`, such as
// Valkey's.

#include <fmt/core.h>

#include <array>
#include <catch2/catch.hpp>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <sstream>

#include "memory/store/redis/cluster.h"
#include "tests/memory/support/proxy.h"
#include "tests/memory/support/store_model.h"
#include "tests/memory/support/suspension.h"
#include "tests/memory/support/workload.h"
#include "tests/support/eventually.h"
#include "tests/support/process.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;
using Arguments = std::vector<std::string>;

std::string free_port() {
  memory::net::EventLoop loop;
  return std::to_string(memory::net::Listener(loop, {{.host = "127.0.0.1"}}).endpoint().port);
}

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class RedisServer {
 public:
  explicit RedisServer(const Arguments& settings = {})
      : process(joined({program(), "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir",
                        directory_.path(), "--unixsocket", directory_.path("socket")},
                       settings)) {
    while (process.read_line().find("to accept connections") == std::string::npos) {
    }
  }

  [[nodiscard]] std::string address() const { return "redis://127.0.0.1:" + port; }
  // Returns the answer without its last newline.
  std::string ask(const Arguments& command) const {
    std::string answer =
        Process(joined({"redis-cli", "-s", directory_.path("socket")}, command)).wait().output;
    return answer.erase(answer.find_last_not_of('\n') + 1);
  }
  [[nodiscard]] std::size_t key_count() const { return std::stoul(ask({"DBSIZE"})); }

 private:
  static std::string program() {
    const char* chosen = std::getenv("MTVM_REDIS_SERVER");
    return chosen != nullptr ? chosen : "redis-server";
  }

  TemporaryDirectory directory_;

 public:
  const std::string port = free_port();
  Process process;
};

class ClusterMember : public RedisServer {
 public:
  explicit ClusterMember(const std::string& bus = free_port())
      : RedisServer({"--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout",
                     "1000", "--repl-diskless-sync-delay", "0"}),
        bus_port(bus),
        id(ask({"CLUSTER", "MYID"})) {}

  void meet(const ClusterMember& other) const {
    ask({"CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port});
  }
  const std::string bus_port;
  const std::string id;
};

struct RedisCluster {
  RedisCluster() {
    for (std::size_t index = 0; index < masters.size(); ++index) {
      masters[index].ask({"CLUSTER", "SET-CONFIG-EPOCH", std::to_string(index + 1)});
      masters[index].ask({"CLUSTER", "ADDSLOTSRANGE", std::to_string(16384 * index / 3),
                          std::to_string(16384 * (index + 1) / 3 - 1)});
    }
    for (std::size_t index = 0; index < masters.size(); ++index) {
      masters[index].meet(masters[(index + 1) % masters.size()]);
    }
    for (const ClusterMember& master : masters) {
      REQUIRE(eventually([&] {
        return master.ask({"CLUSTER", "INFO"}).find("cluster_state:ok") != std::string::npos;
      }));
    }
  }

  std::array<ClusterMember, 3> masters{ClusterMember(), ClusterMember(), ClusterMember()};
};

TEST_CASE("a key's slot is that of the cluster specification's check value") {
  CHECK(memory::redis::slot_of("123456789") == 0x31c3);
}

TEST_CASE("Redis behaves like a map, through cuts, and is left as it was") {
  const RedisServer server;
  server.ask({"SET", "somebody-else's", "key"});
  Proxy proxy("127.0.0.1:" + server.port);
  StoreModel model(remote_options("redis" + proxy.address().substr(3)));
  auto compressing = remote_options(server.address());
  compressing.remote.compress = memory::AutoSwitch::on;
  StoreModel other(compressing, 2);
  for (int round = 0; round < 5; ++round) {
    model.exercise(60);
    other.exercise(20);
    proxy.cut();
  }
  model.check_all();
  other.check_all();
  other.close();
  CHECK(eventually([&] { return server.key_count() == model.page_count() + 1; }));
  model.exercise(20);
  model.close();
  CHECK(server.key_count() == 1);
}

TEST_CASE("Redis holds compressed values, and a damaged one is an error") {
  const RedisServer server;
  auto options = remote_options(server.address());
  options.remote.compress = memory::AutoSwitch::on;
  const auto store = memory::open_store(options);
  std::array<std::byte, 4096> page{};
  const memory::PageWrite write{memory::PageId{7}, page.data()};
  const memory::PageRead read{memory::PageId{7}, page.data()};
  store->wait(store->write({&write, 1}, 0));
  const memory::Ticket ticket = store->read({&read, 1});
  CHECK(eventually([&] { return store->is_done(ticket); }));
  const std::string key = server.ask({"RANDOMKEY"});
  CHECK(store->traffic().bytes_written < 100);
  CHECK(store->traffic().bytes_written == std::stoul(server.ask({"STRLEN", key})));
  CHECK(store->traffic().bytes_read == store->traffic().bytes_written);

  server.ask({"APPEND", key, "x"});
  CHECK_THROWS_WITH(store->wait(store->read({&read, 1})), Contains("page 7 came back damaged"));
}

TEST_CASE("keys expire, but not while their run lives") {
  const RedisServer server;
  std::optional<Proxy> proxy(std::in_place, "127.0.0.1:" + server.port);
  StoreModel model(remote_options("redis" + proxy->address().substr(3) + "?lease=1"));
  model.exercise(50);
  model.check_all();
  REQUIRE(eventually([&] { return proxy->connections_made() > 5; }));
  model.check_all();
  proxy.reset();
  CHECK(eventually([&] { return server.key_count() == 0; }));
}

TEST_CASE("Redis's failures are named") {
  RedisServer server;
  auto options = remote_options(server.address());
  options.remote.timeout_seconds = 1;
  StoreModel model(options);
  model.exercise(50);
  model.check_all();
  const auto [command, reason] = GENERATE(table<Arguments, std::string>({
      {{"FLUSHALL"}, "is gone"},
      {{"EVAL", "redis.call('APPEND', redis.call('RANDOMKEY'), 'x')", "0"}, "damaged"},
      {{"CONFIG", "SET", "maxmemory", "1"}, "maxmemory"},
      {{"CLIENT", "PAUSE", "100000"}, "--timeout"},
      {{"SHUTDOWN"}, "connection refused"},
  }));
  server.ask(command);
  CHECK_THROWS_WITH((model.check_all(), model.exercise(100)),
                    Contains(server.address()) && Contains(reason));
}

TEST_CASE("a program runs on Redis, and stops at a page that was changed there") {
  const RedisServer server;
  CHECK(Process(workload_command({"--store", server.address()})).wait().output == workload_answer);
  CHECK(server.key_count() == 0);

  Process run(endless_command({"--store", server.address()}));
  run.read_line();
  REQUIRE(eventually([&] {
    server.ask({"EVAL",
                "for _, key in ipairs(redis.call('KEYS', '*')) do "
                "redis.call('SETRANGE', key, 100, 'stale') end",
                "0"});
    return !run.running();
  }));
  CHECK(run.wait().status == 3);
  CHECK_THAT(run.wait().errors, Contains("store " + server.address()) && Contains("page"));
  CHECK(server.key_count() == 0);
}

TEST_CASE("time for which a run is suspended does not count against Redis") {
  RedisServer server;
  check_run_outlives_suspension(server.address(), server.process);
}

TEST_CASE("Redis with a password, a user, a database and TLS") {
  const TemporaryDirectory directory;
  const std::string key = directory.path("key");
  const std::string certificate = directory.path("certificate");
  REQUIRE(Process({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                   "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate})
              .wait()
              .status == 0);
  const std::string tls_port = free_port();
  const RedisServer server({"--requirepass", "sesame", "--user", "ali", "on", ">baba", "~mtvm:*",
                            "+@read", "+@write", "+select", "--tls-port", tls_port,
                            "--tls-cert-file", certificate, "--tls-key-file", key,
                            "--tls-auth-clients", "no"});
  const auto use = [&](const std::string& address, std::string_view password) {
    auto options = remote_options(address);
    options.remote.secret_file = password.empty() ? "" : directory.write("password", password);
    StoreModel model(options);
    model.exercise(50);
    model.check_all();
  };

  use(server.address(), "sesame\n");
  use(fmt::format("redis://ali@127.0.0.1:{}/3?password-file={}", server.port,
                  directory.write("ali@cave", "baba")),
      "");
  CHECK_THROWS_WITH(use(server.address(), ""), Contains("needs a password"));
  CHECK_THROWS_WITH(use(server.address(), "barley"), Contains("refused") && !Contains("barley"));
  CHECK_THROWS_WITH(use("redis://:sesame@127.0.0.1:" + server.port, ""),
                    Contains("--secret-file") && !Contains("sesame"));

  CHECK_THROWS_WITH(use("rediss://127.0.0.1:" + tls_port, "sesame"), Contains("self-signed"));
  setenv("SSL_CERT_FILE", certificate.c_str(), 1);
  CHECK_NOTHROW(use("rediss://127.0.0.1:" + tls_port, "sesame"));
  CHECK_THROWS_WITH(use("rediss://localhost:" + tls_port, "sesame"), Contains("mismatch"));
  unsetenv("SSL_CERT_FILE");
}

TEST_CASE_METHOD(RedisCluster, "a cluster is resharded during a run") {
  StoreModel model(remote_options(masters[2].address()));
  model.exercise(200);
  const ClusterMember& from = masters[0];
  const ClusterMember& to = masters[1];

  // The slots are moved one command at a time, so that the store meets each stage of a move.
  for (int moves = 0; moves < 4; ++moves) {
    model.check_all();
    const std::string slot = std::to_string(memory::redis::slot_of(from.ask({"RANDOMKEY"})));
    REQUIRE(to.ask({"CLUSTER", "SETSLOT", slot, "IMPORTING", from.id}) == "OK");
    REQUIRE(from.ask({"CLUSTER", "SETSLOT", slot, "MIGRATING", to.id}) == "OK");
    std::istringstream keys(from.ask({"CLUSTER", "GETKEYSINSLOT", slot, "100"}));
    for (std::string key; keys >> key;) {
      from.ask({"MIGRATE", "127.0.0.1", to.port, key, "0", "10000"});
    }
    model.check_all();
    model.exercise(20);
    for (const ClusterMember* master : {&to, &from}) {
      REQUIRE(master->ask({"CLUSTER", "SETSLOT", slot, "NODE", to.id}) == "OK");
    }
  }
  model.check_all();
  CHECK_THAT(from.ask({"INFO", "errorstats"}), Contains("_ASK:") && Contains("_MOVED:"));

  Process reshard({"redis-cli", "--cluster", "reshard", "127.0.0.1:" + from.port, "--cluster-from",
                   to.id, "--cluster-to", from.id, "--cluster-slots", "200", "--cluster-yes"});
  while (reshard.running()) model.exercise(20);
  CHECK(reshard.wait().status == 0);
  model.check_all();
  model.close();
  for (const ClusterMember& master : masters) CHECK(master.key_count() == 0);
}

TEST_CASE_METHOD(RedisCluster, "a run follows a cluster's failover", "[.full]") {
  const ClusterMember replica;
  replica.meet(masters[0]);
  REQUIRE(eventually([&] { return replica.ask({"CLUSTER", "REPLICATE", masters[0].id}) == "OK"; }));
  StoreModel model(remote_options(masters[0].address()));
  model.exercise(200);
  model.check_all();
  REQUIRE(eventually([&] {
    return masters[0].key_count() == replica.key_count() &&
           masters[1].ask({"CLUSTER", "REPLICAS", masters[0].id}).starts_with(replica.id) &&
           masters[2].ask({"CLUSTER", "REPLICAS", masters[0].id}).starts_with(replica.id);
  }));
  masters[0].process.send_signal(SIGKILL);
  model.check_all();
  model.exercise(200);
}

}  // namespace
}  // namespace mtvm::testing

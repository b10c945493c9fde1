#include <array>
#include <catch2/catch.hpp>
#include <filesystem>
#include <mutex>

#include "memory/net/stream.h"
#include "tests/memory/remote/proxy.h"
#include "tests/memory/remote/store_model.h"
#include "tests/memory/remote/test_node.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::testing {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

// Goes on until the failure shows.
void use_up(StoreModel& model) {
  model.exercise(200);
  model.check_all();
}

TEST_CASE("addresses are parsed or refused") {
  using memory::net::parse_endpoint;
  CHECK(parse_endpoint("host:1").to_string() == "tcp://host:1");
  CHECK(parse_endpoint("tcp://[::1]:65535/").host == "::1");
  CHECK(parse_endpoint("tcp://[::1]:2").to_string() == "tcp://[::1]:2");
  CHECK(parse_endpoint("unix:/a:b").path == "/a:b");
  for (const char* bad : {"", "host", "tcp://:1", "tcp://a:", "tcp://a:65536", "tcp://a:1x",
                          "tcp://::1:2", "http://a:1", "unix:"}) {
    CHECK_THROWS_AS(parse_endpoint(bad), memory::OptionError);
  }
}

TEST_CASE("nodes behave like a map, and keep as many copies as asked") {
  const unsigned replicas = GENERATE(1, 2, 3);
  const TemporaryDirectory directory;
  auto on_unix = TestNode::defaults();
  on_unix.listen = {.path = directory.path("socket")};
  const std::array nodes{TestNode(), TestNode(on_unix), TestNode()};
  auto options = remote_options(list_of(nodes), replicas);
  options.page_size = std::size_t{16} << (4 * replicas);

  StoreModel model(options);
  use_up(model);
  CHECK(eventually([&] {
    return nodes[0].status().pages + nodes[1].status().pages + nodes[2].status().pages ==
           model.page_count() * replicas;
  }));
  for (const TestNode& node : nodes) {
    CHECK(node.status().pages > 0);
  }
  model.close();
  for (const TestNode& node : nodes) {
    CHECK(node.status().used_bytes == 0);
  }
}

TEST_CASE("the largest pages pass") {
  const TestNode node;
  auto options = remote_options(node.address());
  options.page_size = memory::max_page_size;
  StoreModel model(options);
  model.exercise(8);
  model.check_all();
  CHECK(model.page_count() > 0);
}

TEST_CASE("clients of one node do not see each other's pages") {
  const TestNode node;
  StoreModel first(remote_options(node.address()), 1);
  StoreModel second(remote_options(node.address()), 2);
  use_up(first);
  use_up(second);
  first.check_all();

  const auto third = memory::open_store(remote_options(node.address()));
  std::array<std::byte, 4096> page{};
  const memory::PageRead request{memory::PageId{256}, page.data()};
  CHECK_THROWS_WITH(third->wait(third->read({&request, 1})), Contains("no page 256"));
  second.check_all();
}

TEST_CASE("a connection that is cut, corrupted or swallowed is resumed") {
  const TemporaryDirectory directory;
  auto settings = TestNode::defaults();
  if (GENERATE(false, true)) {
    settings.secret_file = directory.write("secret", "0123456789abcdef");
  }
  const TestNode node(settings);
  Proxy proxy(node.address());
  auto options = remote_options(proxy.address());
  options.remote.secret_file = settings.secret_file;
  options.remote.timeout_seconds = 2;

  StoreModel model(options);
  for (std::uint32_t round = 0; round < 20; ++round) {
    model.exercise(20);
    round % 2 == 0 ? proxy.cut() : proxy.corrupt(round * 2654435761U);
  }
  model.check_all();
  CHECK(proxy.connections_made() > 5);
  proxy.swallow();
  use_up(model);
}

TEST_CASE("a first handshake that is swallowed is tried again") {
  const TestNode node;
  std::once_flag first;
  Proxy proxy(node.address(),
              [&](std::size_t) { std::call_once(first, [&] { proxy.swallow(); }); });
  auto options = remote_options(proxy.address());
  options.remote.timeout_seconds = 2;
  StoreModel model(options);
  use_up(model);
  CHECK(proxy.connections_made() >= 2);
}

TEST_CASE("replicas outlive one node after another") {
  const auto fail = GENERATE(&TestNode::kill, &TestNode::freeze, &TestNode::restart);
  std::array<TestNode, 3> nodes;
  auto options = remote_options(list_of(nodes), 2);
  options.remote.timeout_seconds = fail == &TestNode::freeze ? 1.5 : 30;
  StoreModel model(options);
  model.exercise(200);

  (nodes[1].*fail)();
  use_up(model);
  CHECK(eventually([&] {
    return nodes[0].status().pages == model.page_count() &&
           nodes[2].status().pages == model.page_count();
  }));
  nodes[0].kill();
  use_up(model);
  nodes[2].restart();
  CHECK_THROWS_WITH(use_up(model), Contains(nodes[2].address()) && Contains("restarted") &&
                                       Contains("heap pages that it held are lost"));
  CHECK_THROWS_AS(model.check_all(), memory::StoreError);
}

TEST_CASE("a run with replicas starts although a node is down") {
  std::array<TestNode, 3> nodes;
  nodes[0].kill();
  CHECK_THROWS_WITH(StoreModel(remote_options(list_of(nodes))),
                    "heap store " + nodes[0].address() + ": connection refused");
  StoreModel model(remote_options(list_of(nodes), 2));
  use_up(model);
  nodes[1].kill();
  model.check_all();
}

TEST_CASE("a frozen node without a replica is an error") {
  TestNode node;
  auto options = remote_options(node.address());
  options.remote.timeout_seconds = 1;
  StoreModel model(options);
  node.freeze();
  CHECK_THROWS_WITH(use_up(model), Contains(node.address()) && Contains("--timeout"));
}

TEST_CASE("lists of nodes that cannot give the replicas are refused") {
  const TestNode node;
  CHECK_THROWS_AS(StoreModel(remote_options(node.address(), 2)), memory::OptionError);
  CHECK_THROWS_WITH(StoreModel(remote_options(node.address() + ", " + node.address(), 2)),
                    Contains("are the same node"));
  CHECK(node.status().sessions == 0);
}

TEST_CASE("the run that passes the quota is stopped, and no other") {
  auto settings = TestNode::defaults();
  settings.node.quota_bytes = 1 << 20;
  const TestNode node(settings);
  StoreModel small(remote_options(node.address()));
  small.exercise(10);
  small.check_all();
  StoreModel large(remote_options(node.address()));
  CHECK_THROWS_WITH(large.exercise(2000), Contains("--quota is 1048576 bytes"));
  small.exercise(10);
  small.check_all();
}

TEST_CASE("an idle client keeps its pages, even when its connection is gone") {
  auto settings = TestNode::defaults();
  settings.node.lease = 800ms;
  const TestNode node(settings);
  std::optional<Proxy> proxy(std::in_place, node.address());
  StoreModel model(remote_options(proxy->address()));
  use_up(model);
  proxy->cut();
  const unsigned before = proxy->connections_made();
  REQUIRE(eventually([&] { return proxy->connections_made() > before + 6; }));
  model.check_all();

  proxy.reset();
  CHECK(eventually([&] { return node.status().used_bytes == 0; }));
}

TEST_CASE("only holders of the secret get in") {
  const TemporaryDirectory directory;
  auto settings = TestNode::defaults();
  settings.secret_file = directory.write("secret", "correct horse battery");
  const TestNode node(settings);
  const TestNode open_node;
  const auto connect = [&](const TestNode& to, std::string_view secret) {
    auto options = remote_options(to.address());
    options.remote.secret_file = secret.empty() ? "" : directory.write("mine", secret);
    StoreModel(options).exercise(5);
  };

  connect(node,
          "\xef\xbb\xbf"
          "correct horse battery\r\n");
  CHECK_THROWS_WITH(connect(node, "incorrect horse battery"),
                    Contains("the same --secret-file") && !Contains("horse"));
  CHECK_THROWS_WITH(connect(node, ""), Contains("no --secret-file"));
  CHECK_THROWS_WITH(connect(open_node, "correct horse battery"), Contains("--secret-file"));
  CHECK_THROWS_WITH(connect(node, "horse"), Contains("at least 16") && !Contains("horse"));
}

TEST_CASE("without a secret a node is private") {
  auto settings = TestNode::defaults();
  settings.listen = {.host = "0.0.0.0"};
  CHECK_THROWS_WITH(TestNode(settings), Contains("needs --secret-file"));

  namespace fs = std::filesystem;
  const TemporaryDirectory directory;
  settings.listen = {.path = directory.path("socket")};
  TestNode node(settings);
  CHECK(fs::status(settings.listen.path).permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
  CHECK_THROWS_WITH(TestNode(settings), Contains("in use"));
  node.kill();
  CHECK(directory.empty());
}

TEST_CASE("strangers who say nothing are closed, and give way to clients") {
  auto settings = TestNode::defaults();
  settings.max_connections = 2;
  const auto deadline = memory::net::Deadline::after(30s);
  const auto await_close = [&](memory::net::Stream& stream) {
    stream.await(deadline);
    stream.receive(1);
  };

  SECTION("in time") {
    settings.handshake_time = 50ms;
    const TestNode node(settings);
    memory::net::Stream stranger(memory::net::parse_endpoint(node.address()), nullptr, deadline);
    CHECK_THROWS_WITH(await_close(stranger), Contains("closed"));
  }
  SECTION("at the limit") {
    settings.handshake_time = 1h;
    const TestNode node(settings);
    memory::net::Stream stranger(memory::net::parse_endpoint(node.address()), nullptr, deadline);
    StoreModel first(remote_options(node.address()));
    StoreModel second(remote_options(node.address()));
    CHECK_THROWS_WITH(await_close(stranger), Contains("closed"));
    CHECK_THROWS_WITH(StoreModel(remote_options(node.address())), Contains("room for this client"));
    use_up(first);
  }
}

TEST_CASE("another object layout is refused at the handshake") {
  const TestNode node;
  auto options = remote_options(node.address());
  options.remote.layout_version = 7;
  CHECK_THROWS_WITH(StoreModel(options), Contains("object layout 0 and the client layout 7"));
}

}  // namespace
}  // namespace mtvm::testing

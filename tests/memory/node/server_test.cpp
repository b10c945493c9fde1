// Whom a node admits, and how it keeps its clients apart.

#include <array>
#include <catch2/catch.hpp>
#include <filesystem>
#include <optional>

#include "tests/memory/support/proxy.h"
#include "tests/memory/support/store_model.h"
#include "tests/memory/support/test_node.h"
#include "tests/support/eventually.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::testing {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

TEST_CASE("clients of one node do not see each other's pages") {
  const TestNode node;
  StoreModel first(remote_options(node.address()), 1);
  StoreModel second(remote_options(node.address()), 2);
  first.use_up();
  second.use_up();
  first.check_all();

  const auto third = memory::open_store(remote_options(node.address()));
  std::array<std::byte, 4096> page{};
  const memory::PageRead request{memory::PageId{256}, page.data()};
  CHECK_THROWS_WITH(third->wait(third->read({&request, 1})), Contains("no page 256"));
  second.check_all();
}

TEST_CASE("the run that passes the quota is stopped, and no other") {
  auto settings = TestNode::defaults();
  settings.node.quota_bytes = 1 << 20;
  const TestNode node(settings);
  StoreModel small(remote_options(node.address()));
  small.exercise(10);
  small.check_all();
  auto uncompressed = remote_options(node.address());
  uncompressed.remote.compress = memory::AutoSwitch::off;
  StoreModel large(uncompressed);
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
  model.use_up();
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
  memory::net::EventLoop loop;
  const auto deadline = memory::net::Deadline::after(30s);
  const auto await_close = [&](memory::net::SocketStream& stream) {
    while (!stream.receive(1)) stream.await(deadline);
  };

  SECTION("in time") {
    settings.handshake_time = 50ms;
    const TestNode node(settings);
    memory::net::SocketStream stranger(loop, memory::net::parse_endpoint(node.address()), nullptr,
                                       deadline);
    CHECK_THROWS_WITH(await_close(stranger), Contains("closed"));
  }
  SECTION("at the limit") {
    settings.handshake_time = 1h;
    const TestNode node(settings);
    memory::net::SocketStream stranger(loop, memory::net::parse_endpoint(node.address()), nullptr,
                                       deadline);
    StoreModel first(remote_options(node.address()));
    StoreModel second(remote_options(node.address()));
    CHECK_THROWS_WITH(await_close(stranger), Contains("closed"));
    CHECK_THROWS_WITH(StoreModel(remote_options(node.address())), Contains("room for this client"));
    first.use_up();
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

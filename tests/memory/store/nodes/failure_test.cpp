#include <array>
#include <catch2/catch.hpp>
#include <mutex>

#include "tests/memory/support/proxy.h"
#include "tests/memory/support/store_model.h"
#include "tests/memory/support/suspension.h"
#include "tests/memory/support/test_node.h"
#include "tests/support/eventually.h"
#include "tests/support/node_process.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;

TEST_CASE("a connection that is cut, corrupted or swallowed is resumed") {
  const TemporaryDirectory directory;
  auto settings = TestNode::defaults();
  if (GENERATE(false, true)) settings.secret_file = directory.write("secret", "0123456789abcdef");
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
  model.use_up();
}

TEST_CASE("a first handshake that is swallowed is tried again") {
  const TestNode node;
  std::once_flag first;
  Proxy proxy(node.address(),
              [&](std::size_t) { std::call_once(first, [&] { proxy.swallow(); }); });
  auto options = remote_options(proxy.address());
  options.remote.timeout_seconds = 2;
  StoreModel model(options);
  model.use_up();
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
  model.use_up();
  CHECK(eventually([&] {
    return nodes[0].status().pages == model.page_count() &&
           nodes[2].status().pages == model.page_count();
  }));
  nodes[0].kill();
  model.use_up();
  nodes[2].restart();
  CHECK_THROWS_WITH(model.use_up(), Contains(nodes[2].address()) && Contains("restarted") &&
                                        Contains("heap pages that it held are lost"));
  CHECK_THROWS_AS(model.check_all(), memory::StoreError);
}

TEST_CASE("a run with replicas starts although a node is down") {
  std::array<TestNode, 3> nodes;
  nodes[0].kill();
  CHECK_THROWS_WITH(StoreModel(remote_options(list_of(nodes))),
                    "heap store " + nodes[0].address() + ": connection refused");
  StoreModel model(remote_options(list_of(nodes), 2));
  model.use_up();
  nodes[1].kill();
  model.check_all();
}

TEST_CASE("a frozen node without a replica is an error") {
  TestNode node;
  auto options = remote_options(node.address());
  options.remote.timeout_seconds = 1;
  StoreModel model(options);
  node.freeze();
  CHECK_THROWS_WITH(model.use_up(), Contains(node.address()) && Contains("--timeout"));
}

TEST_CASE("a node that is frozen at the start is waited for once, and not by each space") {
  std::array<TestNode, 2> nodes;
  nodes[0].freeze();
  const Proxy proxy(nodes[0].address());
  auto options = remote_options(proxy.address() + "," + nodes[1].address(), 2);
  options.remote.timeout_seconds = 2;
  const StoreModel first(options);
  const unsigned tries = proxy.connections_made();
  CHECK(tries > 1);
  StoreModel second(options);
  second.use_up();
  CHECK(proxy.connections_made() <= tries + 1);
}

TEST_CASE("time for which a run is suspended does not count against its node") {
  NodeProcess node;
  check_run_outlives_suspension(node.address(), node.process());
}

}  // namespace
}  // namespace mtvm::testing

#include <array>
#include <catch2/catch.hpp>

#include "tests/memory/support/store_model.h"
#include "tests/memory/support/test_node.h"
#include "tests/support/eventually.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;

TEST_CASE("nodes behave like a map, and keep as many copies as asked") {
  const unsigned replicas = GENERATE(1, 2, 3);
  const TemporaryDirectory directory;
  auto on_unix = TestNode::defaults();
  on_unix.listen = {.path = directory.path("socket")};
  const std::array nodes{TestNode(), TestNode(on_unix), TestNode()};
  auto options = remote_options(list_of(nodes), replicas);
  options.page_size = std::size_t{16} << (4 * replicas);

  StoreModel model(options);
  model.use_up();
  CHECK(eventually([&] {
    return nodes[0].status().pages + nodes[1].status().pages + nodes[2].status().pages ==
           model.page_count() * replicas;
  }));
  for (const TestNode& node : nodes) CHECK(node.status().pages > 0);
  model.close();
  for (const TestNode& node : nodes) CHECK(node.status().used_bytes == 0);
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

TEST_CASE("lists of nodes that cannot give the replicas are refused") {
  const TestNode node;
  CHECK_THROWS_AS(StoreModel(remote_options(node.address(), 2)), memory::OptionError);
  CHECK_THROWS_WITH(StoreModel(remote_options(node.address() + ", " + node.address(), 2)),
                    Contains("are the same node"));
  CHECK(node.status().sessions == 0);
}

}  // namespace
}  // namespace mtvm::testing

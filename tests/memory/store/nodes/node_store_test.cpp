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
  options.remote.compress = GENERATE(memory::AutoSwitch::off, memory::AutoSwitch::on);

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
  options.remote.compress = GENERATE(memory::AutoSwitch::off, memory::AutoSwitch::on);
  StoreModel model(options);
  model.exercise(8);
  model.check_all();
  CHECK(model.page_count() > 0);
}

TEST_CASE("scattered reads are all on their way before any is waited for") {
  const std::array<TestNode, 3> nodes;
  auto options = remote_options(list_of(nodes));
  options.remote.compress = memory::AutoSwitch::off;
  const auto store = memory::open_store(options);
  constexpr std::size_t count = 190;
  std::vector<std::byte> buffer(count * 4096);
  std::vector<memory::PageWrite> writes;
  std::vector<memory::PageRead> reads;
  for (std::size_t index = 0; index < count; ++index) {
    writes.push_back({memory::PageId{index * 257}, &buffer[index * 4096]});
    reads.push_back({memory::PageId{index * 257}, &buffer[index * 4096]});
  }
  store->wait(store->write(writes, 0));
  const auto bytes_received = [&] {
    std::uint64_t bytes = 0;
    for (const TestNode& node : nodes) bytes += node.status().received.bytes;
    return bytes;
  };
  const std::uint64_t before = bytes_received();

  memory::Ticket last = 0;
  std::size_t messages = nodes.size();
  SECTION("in one read, which takes one message for each node") { last = store->read(reads); }
  SECTION("in many") {
    const memory::Ticket first = store->read({reads.data(), 1});
    for (const memory::PageRead& read : std::span(reads).subspan(1)) last = store->read({&read, 1});
    store->wait(first);
    messages = count;
  }
  CHECK(eventually([&] {
    return bytes_received() - before == count * 8 + messages * sizeof(memory::node::MessageHeader);
  }));
  CHECK(eventually([&] { return store->is_done(last); }));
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

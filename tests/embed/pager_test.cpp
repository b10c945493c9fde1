#include "mtvm/pager.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <csignal>
#include <random>

#include "tests/support/process.h"

namespace mtvm {
namespace {

constexpr std::size_t page_size = 256;

void compare_with_plain_bytes(const SpaceOptions& options) {
  std::vector<std::byte> model(20 * page_size + 17);
  Pager pager(model.size(), options);
  std::mt19937 random(1);
  for (int step = 0; step < 1000; ++step) {
    const std::size_t address = random() % model.size();
    const auto range = std::span(model).subspan(
        address, std::min<std::size_t>(random() % (3 * page_size), model.size() - address));
    if (step % 3 == 0) {
      std::ranges::generate(range, [&] { return static_cast<std::byte>(random()); });
      pager.write(address, range);
    } else if (step % 5 == 0) {
      pager.discard(address, range.size());
      for (std::size_t page = (address + page_size - 1) / page_size;
           page < (address + range.size()) / page_size; ++page) {
        std::fill_n(&model[page * page_size], page_size, std::byte{0});
      }
    } else {
      std::vector<std::byte> seen(range.size(), std::byte{1});
      pager.read(address, seen);
      REQUIRE(std::ranges::equal(seen, range));
    }
  }
}

TEST_CASE("a pager acts as plain bytes under every policy") {
  for (const std::string& policy : policy_names()) {
    CAPTURE(policy);
    compare_with_plain_bytes({.policy = policy, .frames = 3, .page_size = page_size});
  }
}

TEST_CASE("a pager's faults are the textbook's") {
  const auto [frames, faults] = GENERATE(table<unsigned, unsigned>({{3, 9}, {4, 10}}));
  Pager pager(6 * page_size, {.policy = "fifo", .frames = frames, .page_size = page_size});
  for (const int page : {1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5}) pager.load<char>(page * page_size);
  CHECK(pager.counters().references == 12);
  CHECK(pager.counters().faults == faults);
}

TEST_CASE("a pager refuses what lies outside it") {
  Pager pager(Pager::max_size);
  pager.store(Pager::max_size - 1, 'z');
  CHECK(pager.load<char>(Pager::max_size - 1) == 'z');
  CHECK_THROWS_AS(pager.load<int>(Pager::max_size - 1), std::out_of_range);
  CHECK_THROWS_AS(pager.discard(8, ~std::uint64_t{0}), std::out_of_range);
  CHECK_THROWS_AS(Pager(0), std::invalid_argument);
  CHECK_THROWS_AS(Pager(1, {.page_size = 1000}), std::invalid_argument);
}

TEST_CASE("a pager keeps its pages on a node, and says when that is lost") {
  const testing::TemporaryDirectory folder;
  const std::string address = "unix:" + folder.path("node");
  testing::Process node({testing::mtvm_program(), "serve", "--listen", address});
  node.read_line();
  const SpaceOptions options{.frames = 2, .page_size = page_size, .store = address};
  compare_with_plain_bytes(options);

  std::vector<std::byte> bytes(1000 * page_size);
  Pager pager(bytes.size(), options, {.timeout_seconds = 1});
  pager.write(0, bytes);
  node.send_signal(SIGKILL);
  node.wait();
  CHECK_THROWS_AS(pager.read(0, bytes), StoreError);
}

}  // namespace
}  // namespace mtvm

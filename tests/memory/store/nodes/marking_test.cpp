#include "memory/store/marking.h"

#include <array>
#include <catch2/catch.hpp>

#include "memory/page_hash.h"
#include "tests/memory/support/store_model.h"
#include "tests/memory/support/test_node.h"
#include "tests/support/eventually.h"

namespace mtvm::testing {
namespace {

constexpr std::size_t page_cells = 512;
constexpr std::uint64_t chain_stripes = 5;
constexpr std::uint64_t chain_cells = chain_stripes << 17;

// A space of ChainRules' cells, and its copy in a store.
class CellSpace {
 public:
  explicit CellSpace(const memory::StoreOptions& options) : store(memory::open_store(options)) {}

  void set(std::uint64_t cell, std::uint64_t value) {
    pages[cell / page_cells][cell % page_cells] = value;
  }
  void save(memory::Epoch epoch) {
    std::vector<memory::PageWrite> writes;
    for (const auto& [page, cells] : pages) {
      writes.push_back(
          {static_cast<memory::PageId>(page), reinterpret_cast<const std::byte*>(cells.data())});
    }
    store->wait(store->write(writes, epoch));
  }
  [[nodiscard]] std::map<std::uint64_t, std::uint64_t> digest_terms() const {
    std::map<std::uint64_t, std::uint64_t> terms;
    for (const auto& [page, cells] : pages) {
      terms[page] = memory::digest_term(
          page, memory::hash_page(reinterpret_cast<const std::byte*>(cells.data()), sizeof cells));
    }
    return terms;
  }

  std::map<std::uint64_t, std::array<std::uint64_t, page_cells>> pages;
  std::unique_ptr<memory::Store> store;
};

// Chains that hop between stripes, with roots on a stack. After the snapshot, all is overwritten.
class Chains {
 public:
  Chains(const memory::StoreOptions& options, std::size_t count, std::size_t length)
      : heap_(options), stack_(options), expected_(chain_cells / 64) {
    std::uint64_t cells_used = 0;
    for (std::size_t chain = 0; chain < count; ++chain) {
      std::uint64_t next = 0;
      for (std::size_t link = 0; link < length; ++link) {
        ++cells_used;
        const std::uint64_t cell = (cells_used % chain_stripes << 17) + cells_used / chain_stripes;
        heap_.set(cell, next);
        expected_[cell / 64] |= std::uint64_t{1} << cell % 64;
        next = cell * 8;
      }
      stack_.set(chain + 1, next);
    }
    stack_.set(0, 4);  // Outside the range of roots, as is the next.
    stack_.set(count + 1, 4);
    heap_terms_ = heap_.digest_terms();
    for (const auto& [page, term] : stack_.digest_terms()) stack_digest_ += term;
    for (CellSpace* space : {&heap_, &stack_}) {
      space->store->marking()->hold(0);
      space->save(0);
      std::ranges::for_each(space->pages, [](auto& page) { page.second.fill(0); });
      space->save(1);
      space->store->drop({memory::PageId{0}, 300}, 1);
    }
    mark = heap_.store->marking()->mark(
        {.parameters = {},
         .bitmap_words = expected_.size(),
         .roots = {},
         .root_ranges = {{stack_.store->marking(), 8, (count + 1) * 8}}});
  }

  memory::MarkResult check_result() {
    memory::MarkResult result = mark->wait().value_or(memory::MarkResult{});
    CHECK(mark->ends_within({}));
    REQUIRE((result.bitmap == expected_));
    CHECK(result.root_ranges.at(0).digest == stack_digest_);
    std::map<std::uint64_t, std::uint64_t> unread = heap_terms_;
    for (const memory::PagesRead* read : {&result.heap, &result.heap_at_gatherer}) {
      std::uint64_t digest = 0;
      for (std::uint64_t page = 0; page < 64 * read->pages.size(); ++page) {
        if ((read->pages[page / 64] >> page % 64 & 1) == 0) continue;
        digest += heap_terms_.at(page);
        unread.erase(page);
      }
      CHECK(read->digest == digest);
    }
    CHECK(unread.empty());
    return result;
  }

 private:
  CellSpace heap_;
  CellSpace stack_;
  std::vector<std::uint64_t> expected_;
  std::map<std::uint64_t, std::uint64_t> heap_terms_;
  std::uint64_t stack_digest_ = 0;

 public:
  std::unique_ptr<memory::Mark> mark;
};

TEST_CASE("nodes mark a snapshot across stripes while it is overwritten") {
  const std::array<TestNode, 3> nodes;
  const auto [count, length] = GENERATE(table<std::size_t, std::size_t>({{1, 100}, {150'000, 2}}));
  auto options = remote_options(list_of(nodes));
  options.remote.compress = GENERATE(memory::AutoSwitch::off, memory::AutoSwitch::on);
  Chains(options, count, length).check_result();
}

TEST_CASE("chains that keep crossing between nodes cost rounds by their stripes") {
  const std::array<TestNode, 3> nodes;
  const std::size_t count = GENERATE(1, 7, 100);
  const memory::MarkResult result =
      Chains(remote_options(list_of(nodes)), count, 100'000 / count).check_result();
  CHECK(result.rounds < 40 * chain_stripes);
  CHECK(result.pages_gathered < 100'000 / page_cells);
}

TEST_CASE("nodes with no room to gather relay a short chain, and give up a long one") {
  auto small = TestNode::defaults();
  small.node.quota_bytes = 2 << 20;
  const std::array nodes{TestNode(small), TestNode(small), TestNode(small)};
  CHECK(Chains(remote_options(list_of(nodes)), 1, 1000).check_result().rounds > 700);
  CHECK_FALSE(Chains(remote_options(list_of(nodes)), 1, 10'000).mark->wait());
}

TEST_CASE("a mark and the failure of a node") {
  auto slow = TestNode::defaults();
  slow.delay = std::chrono::milliseconds(2);
  std::array nodes{TestNode(slow), TestNode(slow), TestNode(slow)};
  const unsigned replicas = GENERATE(1, 2);
  const bool freezes = GENERATE(false, true);
  auto options = remote_options(list_of(nodes), replicas);
  options.remote.timeout_seconds = freezes ? 1.5 : 30;

  Chains chains(options, 1, replicas == 2 ? 200 : 20'000);
  REQUIRE(eventually([&] { return nodes[1].status().marks_begun > 0; }));
  freezes ? nodes[1].freeze() : nodes[1].kill();
  if (replicas == 2) {
    chains.check_result();
  } else {
    CHECK_FALSE(chains.mark->wait());
  }
}

}  // namespace
}  // namespace mtvm::testing

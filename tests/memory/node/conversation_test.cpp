#include "memory/node/server/conversation.h"

#include <catch2/catch.hpp>

#include "tests/memory/support/chain_rules.h"

namespace mtvm::memory::node {
namespace {

using Catch::Contains;
using Words = std::vector<std::uint64_t>;

constexpr std::size_t small_page = 256;

// A client that may say anything.
class Talker {
 public:
  explicit Talker(MemoryNode& node) : conversation_(node, "test") {}
  Talker(MemoryNode& node, const Hello& hello) : Talker(node) {
    token = say(MessageKind::hello, protocol_version,
                Payload(bytes_of(hello)).take_all<std::uint64_t>())
                .payload.take<Welcome>()
                .token;
  }

  // Sends one request and returns the reply. If the node refuses, this throws its reason.
  Message say(MessageKind kind, std::uint64_t argument, const Words& words = {}) {
    put_gathered_message(input, kind, argument, std::array{std::as_bytes(std::span(words))},
                         ++sequence);
    return hear();
  }
  Message hear() {
    serve();
    Message reply = take_message(output_, max_payload).value_or(Message{});
    if (reply.kind != MessageKind::success) {
      throw std::runtime_error(net::printable(reply.payload.take_bytes(reply.payload.size())));
    }
    return reply;
  }
  void serve() {
    while (conversation_.step(input, output_)) {
    }
  }

  void write(std::uint64_t page, std::uint64_t epoch, std::uint64_t fill) {
    const Words cells(small_page / 8, fill);
    write_packed(page, epoch, std::as_bytes(std::span(cells)));
  }
  void write_packed(std::uint64_t page, std::uint64_t epoch, Bytes packed) {
    MessageWriter message(input, max_payload);
    message.add(bytes_of(page));
    message.add_page({packed});
    message.finish(MessageKind::write, epoch, ++sequence);
    hear();
  }
  std::uint64_t read(std::uint64_t page) {
    std::array<std::uint64_t, small_page / 8> cells{};
    REQUIRE(PagePacker(small_page)
                .unpack(say(MessageKind::read, 0, {page}).payload.take_page(small_page),
                        reinterpret_cast<std::byte*>(cells.data())));
    return cells[0];
  }

  net::ByteQueue input;
  Token token{};
  std::uint64_t sequence = 0;

 private:
  Conversation conversation_;
  net::ByteQueue output_;
};

struct NodeFixture {
  testing::ChainRules rules;
  MemoryNode node{{.quota_bytes = 64 << 10}, rules};
  Talker owner{node, {Role::open, 0, small_page}};
};

const Words whole_share{1, 1, 0, 0, 0};

TEST_CASE_METHOD(NodeFixture, "a node refuses bad handshakes") {
  CHECK_THROWS_WITH(Talker(node).say(MessageKind::hello, protocol_version + 1),
                    Contains("protocol"));
  CHECK_THROWS_WITH(Talker(node).say(MessageKind::read, 0, {0}), "expected a hello");
  CHECK_THROWS_WITH(Talker(node).say(MessageKind::hello, protocol_version, Words(33)),
                    Contains("passes the limit of 256"));
  CHECK_THROWS_WITH(Talker(node, {Role::open, 0, 1000}), "1000 is not a page size");
  CHECK_THROWS_WITH(Talker(node, {Role::resume, 0, 0, {owner.token[0], 0}}), Contains("restarted"));
  while (node.status().sessions < max_sessions) node.open(small_page);
  CHECK_THROWS_WITH(Talker(node, {Role::open, 0, small_page}), Contains("4096 sessions"));
}

TEST_CASE_METHOD(NodeFixture, "a node refuses bad requests, and frees their sessions") {
  const auto [kind, words, reason] = GENERATE(table<MessageKind, Words, std::string>({
      {MessageKind::write, {1, 5}, "too short"},
      {MessageKind::write, {1, 0}, "cannot be 0 bytes long"},
      {MessageKind::write, {1, 257}, "cannot be 257 bytes long"},
      {MessageKind::write, {max_pages, 4}, "limit of 2^32"},
      {MessageKind::write, {max_pages - 1, 4}, "--quota"},
      {MessageKind::read, Words(5000), "too many pages"},
      {MessageKind::drop, {0}, "too short"},
      {MessageKind::list, {0, 0, 0, 0, 0}, "number of lanes"},
      {MessageKind::mark_begin, whole_share, "not an owner's request"},
  }));
  owner.write(0, 0, 1);
  CHECK_THROWS_WITH(owner.say(kind, 0, words), Contains(reason));
  CHECK(node.status().used_bytes == 0);
}

TEST_CASE_METHOD(NodeFixture, "after a resumption no change is done twice") {
  owner.write(5, 0, 1);
  owner.write(5, 0, 2);
  Talker heir(node, {Role::resume, 0, 0, owner.token});
  heir.sequence = owner.sequence - 2;
  heir.write(5, 0, 1);
  CHECK(heir.read(5) == 2);
  CHECK_THROWS_AS(owner.write(5, 0, 3), net::NetworkError);
  CHECK(heir.read(5) == 2);
}

TEST_CASE_METHOD(NodeFixture, "a snapshot's copies count against the quota") {
  const auto overwrite = [this](std::uint64_t epoch) {
    for (std::uint64_t page = 0; page < 150; ++page) owner.write(page, epoch, 1);
  };
  overwrite(0);
  overwrite(1);
  owner.say(MessageKind::hold, 1);
  overwrite(1);
  CHECK_THROWS_WITH(overwrite(2), Contains("--quota"));
}

TEST_CASE("a node gives up a mark's gathered stripes before it refuses a write") {
  const testing::ChainRules rules;
  MemoryNode node({.quota_bytes = 4 << 20}, rules);
  Talker owner(node, {Role::open, 0, small_page});
  owner.say(MessageKind::hold, 0);
  Talker visitor(node, {Role::visit, 0, 0, owner.token});
  visitor.say(MessageKind::mark_begin, 1, whole_share);
  CHECK_THROWS_WITH(
      Talker(node, {Role::visit, 0, 0, owner.token}).say(MessageKind::copy_stripe, no_more),
      "no such stripe");

  constexpr std::uint64_t stripe_pages = (1 << Share::stripe_shift) / small_page;
  const auto write_stripe = [&](std::uint64_t stripe) {
    for (std::uint64_t page = 0; page < stripe_pages; ++page) {
      owner.write(stripe * stripe_pages + page, 0, 1);
    }
  };
  write_stripe(0);
  const Words copy = visitor.say(MessageKind::copy_stripe, 0).payload.take_all<std::uint64_t>();
  CHECK(visitor.say(MessageKind::keep_stripe, 0, copy).argument == 1);
  CHECK(visitor.say(MessageKind::keep_stripe, 1).argument == 0);
  write_stripe(1);
  write_stripe(2);
  CHECK_THROWS_WITH(visitor.say(MessageKind::mark_step, 0), Contains("needed the room"));
}

TEST_CASE_METHOD(NodeFixture, "a failed or abandoned mark leaves the session alone") {
  owner.write(0, 0, 1 << 20);
  Talker visitor(node, {Role::visit, 0, 0, owner.token});
  SECTION("no snapshot") {
    CHECK_THROWS_WITH(visitor.say(MessageKind::digest, 0), "the snapshot is not held");
  }
  owner.say(MessageKind::hold, 0);
  SECTION("a bitmap beyond the quota") {
    CHECK_THROWS_WITH(visitor.say(MessageKind::mark_begin, 1 << 30, whole_share),
                      Contains("--quota"));
  }
  SECTION("a bad address") {
    visitor.say(MessageKind::mark_begin, 1, whole_share);
    CHECK_THROWS_WITH(visitor.say(MessageKind::mark_step, 0, {8, 0}), "a bad address");
  }
  SECTION("a damaged compressed page") {
    owner.write_packed(1, 0, bytes_of(no_more));
    visitor.say(MessageKind::mark_begin, 1, whole_share);
    CHECK_THROWS_WITH(visitor.say(MessageKind::mark_step, 0, {small_page, 0}), "page 1 is damaged");
  }
  SECTION("released meanwhile") {
    visitor.say(MessageKind::mark_begin, 1, whole_share);
    owner.say(MessageKind::hold, 1);
    CHECK_THROWS_WITH(visitor.say(MessageKind::mark_step, 0, {8, 0}), "the snapshot is not held");
  }
  SECTION("a visitor cannot write") {
    CHECK_THROWS_WITH(visitor.write(0, 0, 0), "not a visitor's request");
  }
  CHECK(owner.read(0) == 1 << 20);
}

TEST_CASE_METHOD(NodeFixture, "a node compresses a page for a reader that asks") {
  owner.write(0, 0, 1);
  CHECK(owner.say(MessageKind::read, 0, {0}).payload.take_page(small_page).size() == small_page);
  CHECK(owner.say(MessageKind::read, 1, {0}).payload.take_page(small_page).size() < 64);
}

TEST_CASE_METHOD(NodeFixture, "a node that is filling up compresses old pages and new, if it may") {
  const auto fill = [](Talker& client) {
    for (std::uint64_t page = 0; page < 1000; ++page) client.write(page, 0, page);
  };
  CHECK_THROWS_WITH(fill(owner), Contains("--quota"));
  Talker thrifty(node, {.role = Role::open, .page_size = small_page, .may_compress = 1});
  fill(thrifty);
  for (std::uint64_t page = 0; page < 1000; ++page) REQUIRE(thrifty.read(page) == page);
  CHECK(node.status().saved_memory_bytes > 1000 * small_page / 8 * 7);
}

TEST_CASE("dropped pages stop counting against the quota") {
  const testing::ChainRules rules;
  MemoryNode node({.quota_bytes = 1 << 20}, rules);
  const std::vector<std::byte> bytes(64 << 10);
  const auto fill = [&](SessionPages& pages) {
    for (std::uint64_t page = 0; page < 15; ++page) pages.write(page, 0, bytes);
    pages.drop(0, max_pages, 0);
  };
  const auto first = node.open(bytes.size());
  const auto second = node.open(bytes.size());
  first->last_heard = second->last_heard = net::Clock::now();
  fill(first->pages);
  fill(second->pages);
  node.sweep(first->last_heard);
  node.sweep(first->last_heard);
  CHECK(node.status().sessions == 2);
  CHECK(node.status().used_bytes < bytes.size());
}

}  // namespace
}  // namespace mtvm::memory::node

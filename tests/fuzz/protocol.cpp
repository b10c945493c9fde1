// Several clients say anything to one node, in messages with good checks or as raw bytes. The node
// must keep to its quota, leave a bystander's page alone, and have everything back at the end.

#include <fuzzer/FuzzedDataProvider.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <vector>

#include "memory/node/server/conversation.h"
#include "vm/gc/marking_rules.h"

namespace mtvm::memory::node {
namespace {

constexpr std::size_t page_size = 256;
constexpr std::uint64_t quota = 1 << 20;

void require(bool condition) {
  if (!condition) std::abort();
}

class Clients {
 public:
  // Starts with a snapshot to mark, which would take long to come about by chance.
  Clients(MemoryNode& node, FuzzedDataProvider& input) : node_(node), input_(input) {
    const std::shared_ptr<HostedSession> session = node.open(page_size);
    token_ = session->token;
    for (std::uint64_t page = number() % 4; page-- > 0;) {
      session->pages.write(page, 0, packed_page());
    }
    session->pages.hold(0);
  }

  void take_turn() {
    std::optional<Client>& client = clients_[input_.ConsumeIntegralInRange<std::size_t>(0, 2)];
    if (!client || !client->conversation.is_welcome()) {
      client.emplace(node_);
      if (input_.ConsumeBool()) {
        const Hello hello{static_cast<Role>(1 + number() % 4), node_.rules().layout_version(),
                          page_size, token_, number() % 2};
        put_message(client->requests, MessageKind::hello, protocol_version, bytes_of(hello));
      }
    }
    compose(client->requests);
    try {
      // A mark may be left half done while the others go on.
      for (int steps = input_.ConsumeIntegralInRange(2, 5); steps > 0; --steps) {
        client->conversation.step(client->requests, client->replies);
      }
    } catch (const net::NetworkError&) {
      client.reset();
      return;
    }
    while (std::optional<Message> reply = take_message(client->replies, max_payload)) {
      if (reply->kind == MessageKind::success && reply->payload.size() == sizeof(Welcome)) {
        token_ = reply->payload.take<Welcome>().token;
      }
    }
    require(client->replies.empty());
  }

 private:
  struct Client {
    explicit Client(MemoryNode& node) : conversation(node, "fuzzer") {}

    Conversation conversation;
    net::ByteQueue requests;
    net::ByteQueue replies;
  };

  // Mostly small, as valid page numbers, addresses and counts are.
  std::uint64_t number() {
    const auto small = input_.ConsumeIntegral<std::uint8_t>();
    return small < 253    ? small
           : small == 253 ? input_.ConsumeIntegral<std::uint16_t>()
           : small == 254 ? input_.ConsumeIntegral<std::uint32_t>()
                          : input_.ConsumeIntegral<std::uint64_t>();
  }

  // A page as it is, or compressed, or compressed and then damaged or cut short.
  std::vector<std::byte> packed_page() {
    std::array<std::uint64_t, page_size / 8> cells{};
    std::generate_n(cells.begin(), number() % cells.size(), [this] { return number(); });
    const Bytes bytes =
        input_.ConsumeBool() ? packer_.pack(bytes_of(cells).data()) : bytes_of(cells);
    std::vector<std::byte> packed(bytes.begin(), bytes.end());
    while (number() % 4 == 1) packed[number() % packed.size()] = static_cast<std::byte>(number());
    if (number() % 8 == 1) packed.resize(1 + number() % packed.size());
    return packed;
  }

  void compose(net::ByteQueue& requests) {
    const auto kind = static_cast<MessageKind>(input_.ConsumeIntegralInRange(0, 19));
    if (kind == MessageKind{}) {
      requests.append(std::as_bytes(std::span<const char>(input_.ConsumeRandomLengthString(80))));
      return;
    }
    net::ByteQueue payload;
    const bool is_well_formed = input_.ConsumeBool();
    std::size_t words = number() % 8;
    if (is_well_formed && (kind == MessageKind::list || kind == MessageKind::scan ||
                           kind == MessageKind::mark_begin)) {
      payload.append(bytes_of(Share{1 + number() % 2, {1}}));
    }
    if (is_well_formed && kind == MessageKind::mark_begin) {
      payload.append(
          bytes_of(std::array{number() * 16, number() * 16, number(), number(), number() * 16}));
      words = 0;
    } else if (is_well_formed && kind == MessageKind::scan) {
      words = 6;  // The end of the range, and a mark's parameters.
    } else if (is_well_formed && (kind == MessageKind::write || kind == MessageKind::keep_stripe)) {
      const std::vector<std::byte> packed = packed_page();
      // Many copies of a page fill the node, which then compresses for itself.
      for (std::uint64_t page = number(), end = page + 1 + number() % 256; page != end; ++page) {
        payload.append(bytes_of(page));
        payload.append(bytes_of(static_cast<std::uint32_t>(packed.size())));
        payload.append(packed);
      }
      words = 0;
    }
    for (; words > 0; --words) payload.append(bytes_of(number()));
    const std::uint64_t argument = number();
    put_gathered_message(requests, kind, argument, std::array{payload.bytes()},
                         is_well_formed ? ++sequence_ : number());
  }

  MemoryNode& node_;
  FuzzedDataProvider& input_;
  std::array<std::optional<Client>, 3> clients_;
  PagePacker packer_{page_size};
  Token token_{};
  std::uint64_t sequence_ = 0;
};

void fuzz(FuzzedDataProvider input) {
  MemoryNode node({.quota_bytes = quota}, vm::marking_rules());
  const std::vector<std::byte> page(page_size, std::byte{0x5a});
  const std::weak_ptr<HostedSession> bystander = node.open(page_size);
  bystander.lock()->pages.write(0, 0, page);
  {
    Clients clients(node, input);
    while (input.remaining_bytes() > 0) {
      clients.take_turn();
      require(node.quota().used() <= quota);
    }
  }
  require(std::memcmp(bystander.lock()->pages.current().find(0).room, page.data(), page_size) == 0);
  node.sweep(net::Clock::now() + node.lease() * 2);
  require(node.quota().used() == 0);
}

}  // namespace
}  // namespace mtvm::memory::node

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mtvm::memory::node::fuzz({data, size});
  return 0;
}

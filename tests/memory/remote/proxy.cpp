#include "tests/memory/remote/proxy.h"

#include <thread>
#include <vector>

#include "memory/net/stream.h"

namespace mtvm::testing {

namespace net = memory::net;

struct Proxy::Passage {
  Passage(memory::FileDescriptor accepted, const Proxy& proxy)
      : client(std::move(accepted), nullptr),
        server(proxy.server_, nullptr, net::Deadline::after(std::chrono::seconds(5))),
        cuts(proxy.cuts_),
        swallows(proxy.swallows_) {}

  net::Stream client;
  net::Stream server;
  // The proxy's counts when this began.
  unsigned cuts;
  unsigned swallows;
};

Proxy::Proxy(const std::string& server, Observer observer)
    : server_(net::parse_endpoint(server)),
      observer_(std::move(observer)),
      listening_({.host = "127.0.0.1"}, false),
      task_([this](const net::Cancellation& stop) { run(stop); }) {}

Proxy::~Proxy() = default;

void Proxy::run(const net::Cancellation& cancellation) {
  std::list<Passage> passages;
  for (;;) {
    passages.remove_if([this](Passage& passage) { return !forward(passage); });
    try {
      if (auto arrival = listening_.accept(std::chrono::minutes(1))) {
        passages.emplace_back(std::move(arrival->socket), *this);
        ++connections_made_;
      }
    } catch (const net::NetworkError&) {
      // The server is gone, and the client sees its connection close.
    }
    std::vector<pollfd> sockets{{listening_.descriptor(), POLLIN, 0}};
    for (const Passage& passage : passages) {
      sockets.insert(sockets.end(), {passage.client.interest(), passage.server.interest()});
    }
    net::await(sockets, net::Deadline::after(std::chrono::milliseconds(10), &cancellation));
  }
}

// Returns false when the passage has ended.
bool Proxy::forward(Passage& passage) {
  const auto pass = [&](net::Stream& from, net::Stream& to) {
    if (from.receive(64 << 10)) {
      const std::span<std::byte> piece = from.input().bytes();
      if (observer_) {
        observer_(piece.size());
      }
      std::this_thread::sleep_for(delay_.exchange({}));
      if (const std::uint32_t where = corruption_.exchange(0)) {
        piece[where / 16 % piece.size()] ^= std::byte{1} << where / 2 % 8;
      }
      // A cut may fall in the middle of a message.
      const std::size_t passed = passage.cuts == cuts_ ? piece.size() : piece.size() / 2;
      if (passage.swallows == swallows_) {
        to.output().append(piece.first(passed));
      }
      from.input().consume(piece.size());
    }
    to.send();
  };
  try {
    pass(passage.client, passage.server);
    if (passage.cuts == cuts_) {
      pass(passage.server, passage.client);
    }
  } catch (const net::NetworkError&) {
    return false;
  }
  return passage.cuts == cuts_;
}

}  // namespace mtvm::testing

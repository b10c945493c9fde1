#include "memory/node/server/conversation.h"

#include <algorithm>
#include <vector>

#include "memory/node/server/log.h"

namespace mtvm::memory::node {
namespace {

constexpr std::size_t word_size = sizeof(std::uint64_t);

void send_pages(MemoryNode& node, SessionPages& pages, Message& request, net::ByteQueue& output) {
  Payload& numbers = request.payload;
  const std::size_t room = room_for_pages(numbers.size() / word_size, pages.page_size());
  if (room > max_payload) throw Refusal(RefusalCause::bad_request, "too many pages in one read");
  MessageWriter reply(output, room);
  while (!numbers.empty()) {
    const auto page = numbers.take<std::uint64_t>();
    const StoredPage stored = pages.current().find(page);
    if (!stored) throw Refusal(RefusalCause::gone, fmt::format("the node has no page {}", page));
    // The page may have been written before the client found its link to be slow.
    const PagePieces packed = request.argument != 0 && stored.room != nullptr
                                  ? PagePieces{pages.packer().pack(stored.room)}
                                  : pages.shelves().pieces(stored);
    reply.add_page(packed);
    node.saved_traffic_bytes += pages.page_size() - packed[0].size() - packed[1].size();
  }
  reply.finish(MessageKind::success);
}

void send_page_list(const SessionPages& pages, Message& request, net::ByteQueue& output) {
  const Share share = request.payload.take_share();
  std::vector<std::uint64_t> found;
  std::uint64_t page = pages.current().next(request.argument, max_pages);
  for (std::size_t seen = 0; page < max_pages && seen < batch_bytes / word_size; ++seen) {
    if (share.contains(page * pages.page_size())) found.push_back(page);
    page = pages.current().next(page + 1, max_pages);
  }
  put_message(output, MessageKind::success, page < max_pages ? page : no_more,
              std::as_bytes(std::span(found)));
}

void change_pages(MemoryNode& node, HostedSession& session, Message& request) {
  SessionPages& pages = session.pages;
  Payload& payload = request.payload;
  switch (request.kind) {
    case MessageKind::write:
      while (!payload.empty()) {
        const auto page = payload.take<std::uint64_t>();
        const Bytes packed = payload.take_page(pages.page_size());
        node.saved_traffic_bytes += pages.page_size() - packed.size();
        if (session.may_compress && node.is_filling_up()) {
          pages.write_thriftily(page, request.argument, packed);
        } else {
          pages.write(page, request.argument, packed);
        }
      }
      break;
    case MessageKind::drop: {
      const std::uint64_t first = std::min(payload.take<std::uint64_t>(), max_pages);
      const std::uint64_t count = std::min(payload.take<std::uint64_t>(), max_pages);
      pages.drop(first, first + count, request.argument);
      break;
    }
    case MessageKind::hold: pages.hold(request.argument); break;
    case MessageKind::release: pages.release(); break;
    default: throw Refusal(RefusalCause::bad_request, "not an owner's request");
  }
}

}  // namespace

Conversation::Conversation(MemoryNode& node, std::string peer)
    : node_(node), peer_(std::move(peer)) {
  ++node_.connections;
}

Conversation::~Conversation() {
  --node_.connections;
  if (const auto owned = owned_session()) {
    owned->owner = nullptr;
    owned->last_heard = net::Clock::now();
    log(Severity::info, "session {}: lost {}; the lease runs", owned->number, peer_);
  }
}

bool Conversation::step(net::ByteQueue& input, net::ByteQueue& output) {
  if (failed_) {
    input.consume(input.size());
    return false;
  }
  std::optional<Message> request;
  if (!marking_) {
    request = take_message(input, role_ ? max_payload : max_hello_payload);
    if (!request) return false;
  }
  // The connection is closed without a refusal, because a client takes a refusal as final. The
  // session may have been taken over by a delayed handshake from one of this same client's
  // abandoned connections, and then the client must be able to resume again.
  if ((role_ == Role::open || role_ == Role::resume) && !owned_session()) {
    throw net::NetworkError("the session has ended, or moved to another connection");
  }
  const std::size_t request_size = request ? sizeof(MessageHeader) + request->payload.size() : 0;
  const std::size_t output_before = output.size();
  try {
    if (request) {
      serve(*request, output);
    } else {
      marking_ = !visit().work(output);
    }
  } catch (const Refusal& refusal) {
    fail(refusal, output);
  } catch (const std::bad_alloc&) {
    fail(Refusal(RefusalCause::quota, "the node's machine is out of memory"), output);
  } catch (const std::exception& error) {
    fail(Refusal(RefusalCause::bad_request, error.what()), output);
  }
  if (role_ != Role::status) {
    const net::Clock::time_point now = net::Clock::now();
    node_.received.add(request_size, now);
    node_.sent.add(output.size() - output_before, now);
  }
  return true;
}

void Conversation::serve(Message& request, net::ByteQueue& output) {
  if (!role_ || role_ == Role::status) {
    greet(request, output);
  } else if (role_ == Role::visit) {
    marking_ = !visit().serve(request, output);
  } else {
    serve_owner(request, output);
  }
}

void Conversation::greet(Message& request, net::ByteQueue& output) {
  if (request.kind != MessageKind::hello)
    throw Refusal(RefusalCause::bad_request, "expected a hello");
  if (request.argument != protocol_version) {
    throw Refusal(RefusalCause::incompatible,
                  fmt::format("the node speaks protocol {} and the client protocol {}",
                              protocol_version, request.argument));
  }
  const auto hello = request.payload.take<Hello>();
  if (hello.role < Role::open || hello.role > Role::status) {
    throw Refusal(RefusalCause::bad_request, "an unknown role");
  }
  role_ = hello.role;
  if (hello.role == Role::status) {
    put_message(output, MessageKind::success, 0, bytes_of(node_.status()));
    return;
  }
  if (hello.layout_version != node_.rules().layout_version()) {
    throw Refusal(RefusalCause::incompatible,
                  fmt::format("the node has object layout {:x} and the client layout {:x}; run the "
                              "same version of mtvm on both",
                              node_.rules().layout_version(), hello.layout_version));
  }

  const auto greeted =
      hello.role == Role::open ? node_.open(hello.page_size) : node_.find(hello.token);
  session_ = greeted;
  greeted->last_heard = net::Clock::now();
  if (hello.role != Role::visit) {
    greeted->owner = this;
    greeted->may_compress = hello.may_compress != 0;
    log(Severity::info, "session {}: {} by {}", greeted->number,
        hello.role == Role::open ? "opened" : "resumed", peer_);
  }
  put_message(output, MessageKind::success, 0, bytes_of(node_.welcome(*greeted)));
}

void Conversation::serve_owner(Message& request, net::ByteQueue& output) {
  const auto owned = owned_session();
  switch (request.kind) {
    case MessageKind::read: send_pages(node_, owned->pages, request, output); return;
    case MessageKind::list: send_page_list(owned->pages, request, output); return;
    case MessageKind::goodbye:
      log(Severity::info, "session {}: closed", owned->number);
      node_.close(*owned);
      break;
    default:
      if (request.sequence > owned->last_sequence) {
        change_pages(node_, *owned, request);
        owned->last_sequence = request.sequence;
      }
  }
  put_message(output, MessageKind::success);
}

SnapshotVisit& Conversation::visit() {
  if (const auto visited = session_.lock(); visited && !visit_) {
    visit_.emplace(node_, visited->pages);
  }
  if (!visit_ || !visit_->is_current())
    throw Refusal(RefusalCause::gone, "the snapshot is not held");
  return *visit_;
}

void Conversation::fail(const Refusal& refusal, net::ByteQueue& output) {
  log(Severity::warning, "refused {}: {}", peer_, refusal.what());
  failed_ = true;
  marking_ = false;
  visit_.reset();
  // The session ends too: the request may have been half done, and no client goes on after a
  // refusal.
  if (const auto owned = owned_session()) node_.close(*owned);
  put_message(output, MessageKind::failure, static_cast<std::uint64_t>(refusal.cause()),
              std::as_bytes(std::span(std::string_view(refusal.what()))));
}

std::shared_ptr<HostedSession> Conversation::owned_session() const {
  const std::shared_ptr<HostedSession> session = session_.lock();
  return session && session->owner == this ? session : nullptr;
}

}  // namespace mtvm::memory::node

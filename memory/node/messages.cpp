#include "memory/node/messages.h"

#include <fmt/core.h>

#include <algorithm>

#include "memory/check.h"
#include "memory/page_hash.h"

namespace mtvm::memory::node {
namespace {

std::uint32_t check_of(Bytes bytes) {
  return static_cast<std::uint32_t>(hash_page(bytes.data(), bytes.size()));
}

std::uint32_t check_of(const MessageHeader& header) {
  return check_of(bytes_of(header).first(offsetof(MessageHeader, header_check)));
}

}  // namespace

Bytes Payload::take_bytes(std::size_t count) {
  if (count > rest_.size()) throw Refusal(RefusalCause::bad_request, "a message is too short");
  const Bytes taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

Share Payload::take_share() {
  const auto share = take<Share>();
  if (share.lane_count == 0 || share.lane_count > max_nodes) {
    throw Refusal(RefusalCause::bad_request, "a share has a bad number of lanes");
  }
  return share;
}

Bytes Payload::take_page(std::size_t page_size) {
  const auto size = take<std::uint32_t>();
  if (size == 0 || size > page_size) {
    throw Refusal(RefusalCause::bad_request,
                  fmt::format("a page of {} bytes cannot be {} bytes long", page_size, size));
  }
  return take_bytes(size);
}

std::optional<Message> take_message(net::ByteQueue& input, std::size_t payload_limit) {
  if (input.size() < sizeof(MessageHeader)) return std::nullopt;
  Payload rest(input.bytes());
  const auto header = rest.take<MessageHeader>();
  if (header.header_check != check_of(header)) {
    throw net::NetworkError("a message is damaged, or not in mtvm's protocol");
  }
  if (header.payload_size > payload_limit) {
    throw net::NetworkError(fmt::format("a message of {} bytes passes the limit of {}",
                                        header.payload_size, payload_limit));
  }
  if (rest.size() < header.payload_size) return std::nullopt;
  const Bytes payload = rest.take_bytes(header.payload_size);
  if (header.payload_check != check_of(payload)) throw net::NetworkError("a message is damaged");
  input.consume(sizeof header + payload.size());
  return Message{header.kind, header.argument, header.sequence, Payload(payload)};
}

std::size_t bytes_to_receive(const net::ByteQueue& input) {
  // Bytes received beyond the end of a message have to be moved to the front of the queue later, so
  // only a few are asked for while the message's length is unknown.
  constexpr std::size_t look_ahead = 17 << 10;
  if (input.size() < sizeof(MessageHeader)) return look_ahead;
  const std::size_t payload_size = Payload(input.bytes()).take<MessageHeader>().payload_size;
  const std::size_t message_size = sizeof(MessageHeader) + std::min(payload_size, max_payload);
  // A short message that was cut off is probably one of many, and is cheap to move.
  if (message_size < look_ahead) return 4 * look_ahead;
  return message_size - std::min(message_size, input.size()) + sizeof(MessageHeader);
}

void MessageWriter::add(Bytes bytes) {
  MTVM_CHECK(bytes.size() <= room_.size() - size_, "a message fits the room that was made for it");
  std::copy_n(bytes.data(), bytes.size(), room_.data() + size_);
  size_ += bytes.size();
}

void MessageWriter::add_page(const PagePieces& packed) {
  add(bytes_of(static_cast<std::uint32_t>(packed[0].size() + packed[1].size())));
  for (const Bytes piece : packed) add(piece);
}

void MessageWriter::finish(MessageKind kind, std::uint64_t argument, std::uint64_t sequence) {
  const Bytes payload = room_.first(size_).subspan(sizeof(MessageHeader));
  MessageHeader header{
      static_cast<std::uint32_t>(payload.size()), kind, argument, sequence, check_of(payload), 0};
  header.header_check = check_of(header);
  std::memcpy(room_.data(), &header, sizeof header);
  output_.commit(size_);
}

void put_message(net::ByteQueue& output, MessageKind kind, std::uint64_t argument, Bytes payload) {
  put_gathered_message(output, kind, argument, {&payload, 1});
}

void put_gathered_message(net::ByteQueue& output, MessageKind kind, std::uint64_t argument,
                          std::span<const Bytes> pieces, std::uint64_t sequence) {
  std::size_t size = 0;
  for (const Bytes piece : pieces) size += piece.size();
  MessageWriter message(output, size);
  for (const Bytes piece : pieces) message.add(piece);
  message.finish(kind, argument, sequence);
}

}  // namespace mtvm::memory::node

#include "memory/node/frames.h"

#include <fmt/core.h>

#include <algorithm>

#include "memory/page_hash.h"

namespace mtvm::memory::node {
namespace {

std::uint32_t check_of(Bytes bytes) {
  return static_cast<std::uint32_t>(hash_page(bytes.data(), bytes.size()));
}

std::uint32_t check_of(const FrameHeader& header) {
  return check_of(bytes_of(header).first(offsetof(FrameHeader, header_check)));
}

}  // namespace

Bytes Payload::take_bytes(std::size_t count) {
  if (count > rest_.size()) throw Refusal(Failure::bad_request, "a message is too short");
  const Bytes taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

Share Payload::take_share() {
  const auto share = take<Share>();
  if (share.lane_count == 0 || share.lane_count > max_nodes) {
    throw Refusal(Failure::bad_request, "a share has a bad number of lanes");
  }
  return share;
}

std::optional<Frame> take_frame(net::ByteQueue& input, std::size_t payload_limit) {
  if (input.size() < sizeof(FrameHeader)) return std::nullopt;
  Payload rest(input.bytes());
  const auto header = rest.take<FrameHeader>();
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
  return Frame{header.message, header.argument, header.sequence, Payload(payload)};
}

std::size_t bytes_to_receive(const net::ByteQueue& input) {
  // Whatever is received beyond a frame has to be moved to the front of the queue later.
  constexpr std::size_t look_ahead = 17 << 10;
  if (input.size() < sizeof(FrameHeader)) return look_ahead;
  const std::size_t payload_size = Payload(input.bytes()).take<FrameHeader>().payload_size;
  const std::size_t frame_size = sizeof(FrameHeader) + std::min(payload_size, max_payload);
  return frame_size - std::min(frame_size, input.size()) + sizeof(FrameHeader);
}

void put_frame(net::ByteQueue& output, Message message, std::uint64_t argument, Bytes payload) {
  put_gathered_frame(output, message, argument, {&payload, 1});
}

void put_gathered_frame(net::ByteQueue& output, Message message, std::uint64_t argument,
                        std::span<const Bytes> pieces, std::uint64_t sequence) {
  std::uint32_t size = 0;
  for (const Bytes piece : pieces) size += piece.size();
  const std::span<std::byte> frame = output.prepare(sizeof(FrameHeader) + size);
  const std::span<std::byte> payload = frame.subspan(sizeof(FrameHeader));
  std::byte* next = payload.data();
  for (const Bytes piece : pieces) next = std::copy_n(piece.data(), piece.size(), next);
  FrameHeader header{size, message, argument, sequence, check_of(payload), 0};
  header.header_check = check_of(header);
  std::memcpy(frame.data(), &header, sizeof header);
  output.commit(frame.size());
}

}  // namespace mtvm::memory::node

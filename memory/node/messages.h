#pragma once

// How the messages of protocol.h travel as bytes.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "memory/net/byte_queue.h"
#include "memory/node/protocol.h"

namespace mtvm::memory::node {

using net::Bytes;

struct MessageHeader {
  std::uint32_t payload_size;
  MessageKind kind;
  std::uint64_t argument;
  // Numbers the requests of a session's owner. After a lost connection the owner sends its
  // unanswered requests again, and the node skips the changes that it has already made.
  std::uint64_t sequence;
  // The low 32 bits of the hashes of the payload, and of the header up to `header_check`.
  std::uint32_t payload_check;
  std::uint32_t header_check;
};

// Reads a payload from the front. Throws Refusal if it is too short.
class Payload {
 public:
  Payload() = default;
  explicit Payload(Bytes bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t size() const { return rest_.size(); }
  [[nodiscard]] bool empty() const { return rest_.empty(); }
  Bytes take_bytes(std::size_t count);
  template <class Record>
  Record take() {
    Record record{};
    std::memcpy(&record, take_bytes(sizeof record).data(), sizeof record);
    return record;
  }
  template <class Record>
  std::vector<Record> take_all() {
    std::vector<Record> records;
    records.reserve(size() / sizeof(Record));
    while (!empty()) records.push_back(take<Record>());
    return records;
  }
  Share take_share();
  // A packed page. Only its length is checked.
  Bytes take_page(std::size_t page_size);

 private:
  Bytes rest_;
};

struct Message {
  MessageKind kind;
  std::uint64_t argument;
  std::uint64_t sequence;
  Payload payload;  // Good until the queue that it came from grows.
};

// Removes the first message, if all of it has come. Throws NetworkError at a damaged or long one.
std::optional<Message> take_message(net::ByteQueue& input, std::size_t payload_limit);
// How many bytes to ask a socket for: the rest of the first message, and a little of what follows.
std::size_t bytes_to_receive(const net::ByteQueue& input);

template <class Record>
Bytes bytes_of(const Record& record) {
  static_assert(std::has_unique_object_representations_v<Record>);
  return std::as_bytes(std::span(&record, 1));
}

// A packed page as a node keeps it: the second piece, which may be empty, follows the first.
using PagePieces = std::array<Bytes, 2>;

// The most that so many pages can take in a payload, without their numbers.
constexpr std::size_t room_for_pages(std::size_t count, std::size_t page_size) {
  return count * (sizeof(std::uint32_t) + page_size);
}

// Builds a message in place, at the back of a queue that nothing else may add to meanwhile. The
// queue is unchanged unless `finish` is called.
class MessageWriter {
 public:
  MessageWriter(net::ByteQueue& output, std::size_t most_payload)
      : output_(output), room_(output.prepare(sizeof(MessageHeader) + most_payload)) {}

  void add(Bytes bytes);
  void add_page(const PagePieces& packed);
  void finish(MessageKind kind, std::uint64_t argument = 0, std::uint64_t sequence = 0);

 private:
  net::ByteQueue& output_;
  std::span<std::byte> room_;
  std::size_t size_ = sizeof(MessageHeader);
};

void put_message(net::ByteQueue& output, MessageKind kind, std::uint64_t argument = 0,
                 Bytes payload = {});
// The payload is the pieces, one after another.
void put_gathered_message(net::ByteQueue& output, MessageKind kind, std::uint64_t argument,
                          std::span<const Bytes> pieces, std::uint64_t sequence = 0);

}  // namespace mtvm::memory::node

#pragma once

// What evaluators and nodes say to each other.
//
// A connection carries messages (messages.h): a header, then a payload of little-endian 64-bit
// words and pages. A page is packed (memory/page_packing.h), and follows its length in 32 bits. The
// client sends requests, as many at once as it likes, and the node answers each in order with
// `success` or `failure`. A failure ends the conversation. A message that fails its checks ends the
// connection, and the client resumes on a new one.
//
// One space of one run is a *session* on each of its nodes. The connection that reads and writes
// its pages is its *owner*; one that only renews its lease or marks its snapshot is a *visitor*.
// The header's layout, `hello`'s number and `failure` stay the same in every version, so that any
// two versions can refuse each other.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

#include "memory/net/errors.h"

namespace mtvm::memory::node {

static_assert(std::endian::native == std::endian::little, "words travel as they lie in memory");

inline constexpr std::uint64_t protocol_version = 2;

inline constexpr std::size_t max_payload = (1 << 20) + (64 << 10);
inline constexpr std::size_t max_hello_payload = 256;
inline constexpr std::uint64_t max_pages = std::uint64_t{1} << 32;
inline constexpr std::size_t max_nodes = 256;
inline constexpr std::size_t max_mark_parameters = 64;
// Large enough to spread the cost of a system call, and small enough to stay in the cache.
inline constexpr std::size_t batch_bytes = 256 << 10;
inline constexpr std::size_t batch_tasks = 16 << 10;

// Each comment shows the request as (argument; payload), and after `->` the `success` reply in the
// same form. Where no reply is shown, it is empty.
enum class MessageKind : std::uint32_t {
  success = 1,
  failure,  // (RefusalCause; text)
  hello,    // (protocol_version; Hello) -> (; Welcome), or (; NodeStatus) for Role::status

  // For a session's owner.
  read,     // (whether to compress those that are not; page numbers) -> (; the pages)
  write,    // (epoch; for each page, its number and then the page)
  drop,     // (epoch; first page, count)
  list,     // (page to start at; Share) -> (page to go on at, or `no_more`; page numbers)
  hold,     // (epoch;)
  release,  // (;)
  goodbye,  // (;) ends the session

  // For a visitor, about the snapshot that is held.
  scan,         // (address to start at; Share, end, parameters) -> (address to go on at; MarkTasks)
  mark_begin,   // (words in the bitmap; Share, parameters)
  mark_step,    // (; MarkTasks) -> (whether out of work; MarkTasks for other nodes)
  mark_bitmap,  // (word to start at;) -> (first word sent, or `no_more`; words)
  pages_read,   // as mark_bitmap, for the bitmap of the pages that this visit has read
  digest,       // (;) -> (the digest of those pages;)
  copy_stripe,  // (stripe;) -> (how many pages it has; those, as in a `write`)
  keep_stripe,  // (stripe; such a reply's payload) -> (whether it will now mark that stripe too;)
};

inline constexpr std::uint64_t no_more = ~std::uint64_t{0};

enum class RefusalCause : std::uint8_t {
  incompatible = 1,  // another protocol or object layout
  bad_request,
  gone,  // no such session, page or snapshot
  quota,
  busy,  // a limit on sessions
};

enum class Role : std::uint64_t {
  open = 1,  // starts a session and owns it
  resume,    // takes a session over from its last connection
  visit,     // renews a session's lease, and may mark
  status,
};

// Random, and known only to the node and the session's owner.
using Token = std::array<std::uint64_t, 2>;

struct Hello {
  Role role;
  std::uint64_t layout_version = 0;
  std::uint64_t page_size = 0;
  Token token{};
  // Whether a node that is filling up may compress the pages that it was sent uncompressed.
  std::uint64_t may_compress = 0;
};

struct Welcome {
  std::uint64_t node_id;  // Random, so that two names for one node can be told from two nodes.
  Token token;
  std::uint64_t lease_milliseconds;
};

// The bytes of the messages that went one way, apart from those that ask for and give the status.
struct TrafficFigures {
  std::uint64_t bytes;
  std::uint64_t bytes_per_second;  // Over the last two or three seconds.
};

struct NodeStatus {
  std::array<char, 32> version;
  std::uint64_t layout_version;
  std::uint64_t quota_bytes;
  std::uint64_t used_bytes;
  std::uint64_t pages;
  std::uint64_t sessions;
  std::uint64_t connections;
  std::uint64_t marks_begun;
  TrafficFigures received;
  TrafficFigures sent;
  // What compression saves of the memory that is now in use, and has saved of all the traffic.
  std::uint64_t saved_memory_bytes;
  std::uint64_t saved_traffic_bytes;
};

// A space is cut into *stripes* of 1 MiB. There are as many *lanes* as the space has nodes, and
// stripe i belongs to lane i modulo that number. A *share* is the set of lanes that one node is to
// work on. Stripes are wide so that a marker seldom has to pass work to another node.
struct Share {
  static constexpr unsigned stripe_shift = 20;

  std::uint64_t lane_count = 1;
  std::array<std::uint64_t, max_nodes / 64> lanes{};

  static constexpr std::uint64_t stripe_of(std::uint64_t address) {
    return address >> stripe_shift;
  }
  static constexpr std::size_t lane_of(std::uint64_t address, std::size_t lane_count) {
    return lane_count == 1 ? 0 : stripe_of(address) % lane_count;
  }
  void add(std::size_t lane) { lanes[lane / 64] |= std::uint64_t{1} << lane % 64; }
  [[nodiscard]] bool contains(std::uint64_t address) const {
    const std::size_t lane = lane_of(address, lane_count);
    return (lanes[lane / 64] >> lane % 64 & 1) != 0;
  }
};

// A request failed: thrown inside the node, and again by the client that hears of it.
class Refusal : public net::NetworkError {
 public:
  Refusal(RefusalCause cause, const std::string& reason) : NetworkError(reason), cause_(cause) {}
  [[nodiscard]] RefusalCause cause() const { return cause_; }

 private:
  RefusalCause cause_;
};

}  // namespace mtvm::memory::node

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "memory/options.h"
#include "memory/page_id.h"

namespace mtvm::memory {

class MarkingStore;

// Counts a space's snapshots, from 0. Snapshot N is, for each page, its last write with an epoch of
// at most N. One page's epochs never decrease, but different pages' may interleave.
using Epoch = std::uint32_t;

// Names a request. Tickets grow and are never 0, which stands for a request that is long done.
using Ticket = std::uint64_t;

struct PageRead {
  PageId page;
  std::byte* to;
};
struct PageWrite {
  PageId page;
  const std::byte* from;
};

// The bytes of pages that a store has moved, as they travelled: after compression, and once for
// each replica. Messages' headers and a mark's messages are left out.
struct StoreTraffic {
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
};

// Ends the run with status 3.
class StoreError : public std::runtime_error {
 public:
  // `store` is a Store's name. Reads: `heap store tcp://a:1: connection refused`.
  StoreError(std::string_view store, std::string_view cause);
};

struct StoreOptions {
  std::string address;  // As the user gave it: `file`, `tcp://HOST:PORT`, ...
  Space space = Space::heap;
  std::size_t page_size = 4096;
  std::uint64_t page_count = 0;  // Every page is below this. Those in use are sparse.
  RemoteOptions remote{};

  // For messages: `heap store tcp://a:1`.
  [[nodiscard]] std::string name() const;
};

// Where one space's pages live while they are not in frames. One thread uses it.
//
// - Requests for one page take effect in the order in which they were made.
// - A request starts at once and returns early. Its list is copied, but the page buffers belong to
//   the store until `wait` has returned for that request.
// - Reads overlap, so many that are made before a wait cost one round trip. The last few of a long
//   series of small ones may start only at the next call of another kind.
// - Only pages that were written, and not dropped since, are read. The caller checks the contents.
// - Any call may throw StoreError, also for an earlier request. After that, or once it is
//   destroyed, the store touches no buffer, and every further call throws.
// - A signal never makes a call fail or return early.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  virtual Ticket read(std::span<const PageRead> pages) = 0;
  virtual Ticket write(std::span<const PageWrite> pages, Epoch epoch) = 0;
  // Frees the pages' room. The range may include pages that were never written.
  virtual void drop(PageRange pages, Epoch epoch) = 0;

  virtual void wait(Ticket ticket) = 0;
  // Whether `wait` would return at once. It takes in the replies that have come, and never blocks.
  // Only `wait` mends a broken connection, so asking again and again is no way to wait.
  [[nodiscard]] virtual bool is_done(Ticket ticket) = 0;

  // Null unless this store can keep a snapshot and mark it (memory/store/marking.h).
  virtual MarkingStore* marking() { return nullptr; }

  // Each kind of store adds to this, and whoever reads it may reset it.
  StoreTraffic& traffic() { return traffic_; }

 private:
  StoreTraffic traffic_;
};

// Each kind of address: `file`, `tcp://HOST:PORT`, ...
std::vector<std::string_view> store_forms();

// Throws OptionError for an address that names no kind of store, and StoreError.
std::unique_ptr<Store> open_store(const StoreOptions& options);

}  // namespace mtvm::memory

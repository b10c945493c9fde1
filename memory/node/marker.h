#pragma once

// What a node needs in order to mark. A node knows nothing of object layouts: it lends the marker
// one client's snapshot, and carries the marker's tasks to the nodes that hold their addresses.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace mtvm::memory {

// Work for whichever marker holds the page of `address`. Only markers interpret the rest: the low
// bits of `address`, and `detail` (say, how much is left of an object that runs onto that stripe).
struct MarkTask {
  std::uint64_t address;
  std::uint64_t detail;
};

// What one page, with this XXH3 hash, adds to the digest by which an evaluator checks a mark.
constexpr std::uint64_t digest_term(std::uint64_t page, std::uint64_t hash) {
  return hash * (2 * page + 1);
}

// The pages of one space as they were at the snapshot.
class SnapshotPages {
 public:
  virtual ~SnapshotPages() = default;
  [[nodiscard]] virtual unsigned page_shift() const = 0;
  // Whether this marker is the one to read the page. The answer is the same throughout a stripe,
  // which is at least 1 MiB and aligned. Two markers may own one stripe.
  [[nodiscard]] virtual bool owns(std::uint64_t page) const = 0;
  // The cells of an owned page, good until Marker::forget_pages is called; null if the snapshot has
  // no such page. The page joins the digest.
  virtual const std::uint64_t* read(std::uint64_t page) = 0;
};

// Everything that a marker is given comes from a client, and is not trusted. It throws a
// std::exception at a bad address, length or parameter, which fails that mark and nothing else.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual void add(std::span<const MarkTask> tasks) = 0;
  // Visits about `cells` cells, so that the node can serve others in between. Appends the tasks on
  // pages that it does not own to `elsewhere`. Returns whether it has run out of work.
  virtual bool run(std::size_t cells, std::vector<MarkTask>& elsewhere) = 0;
  // Call when the answers of its SnapshotPages have changed: between runs, or from within `read`.
  // So a marker must be done with one page's cells before it reads another's.
  virtual void forget_pages() = 0;
};

class MarkingRules {
 public:
  virtual ~MarkingRules() = default;
  // An evaluator and a node refuse each other unless these are equal.
  [[nodiscard]] virtual std::uint64_t layout_version() const = 0;
  // `parameters` are MarkRequest's. `bitmap` is zeroed; the nodes' bitmaps are or-ed together.
  [[nodiscard]] virtual std::unique_ptr<Marker> make_marker(
      SnapshotPages& pages, std::span<const std::uint64_t> parameters,
      std::span<std::uint64_t> bitmap) const = 0;
  // Appends a task for each of these cells of the stack or symbol space that the mark must follow.
  virtual void find_roots(std::span<const std::uint64_t> cells,
                          std::span<const std::uint64_t> parameters,
                          std::vector<MarkTask>& roots) const = 0;
};

}  // namespace mtvm::memory

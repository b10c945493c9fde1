// Objects are copied depth first, cars before cdrs. So a list lies in cdr order with each element
// beside its pair, and a tree in preorder: a later walk reads one ascending run of pages.
//
// Remembered cells are taken in order of address, not in the order in which they were written. So
// lists that grow together, as the groups of a table do, lie in the table's order in what each
// collection promotes, and a scan of them all reads one ascending run for each collection.
//
// A copied object's first cell becomes a Kind::forwarded header whose length is the new address.
// Touching one page may evict another, so an object is read out before its copy's page is touched.

#include "vm/gc/minor_collection.h"

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "memory/check.h"
#include "vm/gc/cell_search.h"
#include "vm/machine.h"
#include "vm/spaces/heap/old_space.h"
#include "vm/spaces/heap/remembered_set.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {
namespace {

using memory::Access;
using memory::Observation;

bool is_forwarding(Value cell) { return Header{cell}.is(Kind::forwarded); }
Value forwarding_to(HeapAddress copy) {
  return Header{Kind::forwarded, static_cast<std::uint64_t>(copy)}.cell();
}
Value follow_forwarding(Value cell, Value young) {
  return Value::from_bits(cell.bits() >> Header::length_shift | (young.bits() & Value::tag_mask));
}

// A stack of old cells that may still point at young objects. A stretched nursery can nest deeper
// than local memory allows, so all but the top of the stack goes to the pages above the nursery.
class PendingCells {
 public:
  explicit PendingCells(Heap& heap) : heap_(heap) {}
  PendingCells(const PendingCells&) = delete;
  PendingCells& operator=(const PendingCells&) = delete;
  ~PendingCells() = default;

  void push(CellRange cells) {
    if (top_ == ranges_.end()) [[unlikely]] {
      spill();
    }
    *top_++ = cells;
  }
  [[nodiscard]] bool has_more() { return top_ != ranges_.begin() || (spilled_ > 0 && refill()); }
  CellRange pop() { return *--top_; }

  void drop_spilled_pages() {
    if (most_spilled_ == 0) return;
    const auto begin = static_cast<std::uint64_t>(heap_.top());
    heap_.pager().drop(begin, begin + most_spilled_ + heap_.pager().page_size() - 1);
  }

 private:
  static constexpr std::size_t half = 2048;

  [[gnu::noinline]] void spill() {
    const std::span lower = std::span{ranges_}.first(half);
    heap_.write_bytes(heap_.top() + spilled_, std::as_bytes(lower));
    spilled_ += lower.size_bytes();
    most_spilled_ = std::max(most_spilled_, spilled_);
    top_ = std::copy(ranges_.begin() + half, ranges_.end(), ranges_.begin());
  }
  [[gnu::noinline]] bool refill() {
    const std::span lower = std::span{ranges_}.first(half);
    spilled_ -= lower.size_bytes();
    heap_.read_bytes(heap_.top() + spilled_, std::as_writable_bytes(lower));
    top_ = ranges_.begin() + half;
    return true;
  }

  Heap& heap_;
  std::array<CellRange, 2 * half> ranges_;
  std::array<CellRange, 2 * half>::iterator top_ = ranges_.begin();
  std::uint64_t spilled_ = 0;
  std::uint64_t most_spilled_ = 0;
};

template <Observation observation>
class Promoter {
 public:
  explicit Promoter(Heap& heap)
      : heap_(heap),
        pager_(heap.pager()),
        old_(heap.old_space()),
        old_begin_(old_.begin()),
        pending_(heap) {}

  void promote_all(Machine& machine) {
    machine.stack().update_roots(
        [this](Value value) { return is_young(value) ? promote_root(value) : value; });
    SymbolSpace& symbols = machine.symbols();
    for (const Cell cell : symbols.remembered_cells()) {
      const Value value = symbols.load(cell);
      if (is_young(value)) symbols.store(cell, promote_root(value));
    }
    symbols.remembered_cells().clear();
    heap_.remembered().sort();
    for (auto ranges = heap_.remembered().ranges(); !ranges.empty(); ranges = ranges.subspan(1)) {
      prefetch_ahead(ranges);
      pending_.push(ranges.front());
      drain(no_edge());
    }
    pending_.drop_spilled_pages();
  }

 private:
  // An old cell and the young pointer that it holds.
  struct Edge {
    HeapAddress cell;
    Value target;
  };
  static constexpr Edge no_edge() { return {HeapAddress{}, Value::fixnum(0)}; }
  // Objects up to this size are copied through registers and the C++ stack.
  static constexpr std::uint64_t small_cells = 16;

  [[nodiscard]] bool is_young(Value value) const {
    return value.is_pointer() && value.bits() < old_begin_;
  }
  template <Access access>
  [[gnu::always_inline]] Value* cells(HeapAddress address, std::size_t count) {
    return reinterpret_cast<Value*>(
        pager_.translate<access, observation>(static_cast<std::uint64_t>(address), count));
  }
  [[nodiscard]] std::uint64_t cells_left_in_page(HeapAddress address) const {
    return pager_.bytes_left_in_page(static_cast<std::uint64_t>(address)) / cell_size;
  }

  [[nodiscard]] const Value* find_mapped(HeapAddress address) const {
    return reinterpret_cast<const Value*>(
        memory::find_mapped<Access::read>(pager_, static_cast<std::uint64_t>(address)));
  }

  // Scattered writes to old objects miss the processor's cache twice each: for the cell and for its
  // target. This saves 3 to 5% of a loop that puts new pairs all over a vector of millions.
  [[gnu::always_inline]] void prefetch_ahead(std::span<const CellRange> ranges) const {
    constexpr std::size_t distance = 6;
    if (ranges.size() <= 2 * distance) return;
    __builtin_prefetch(find_mapped(ranges[2 * distance].first));
    const Value* cell = find_mapped(ranges[distance].first);
    if (cell != nullptr && is_young(*cell)) __builtin_prefetch(find_mapped(cell->address()));
  }

  Value promote_root(Value young) {
    Edge next = no_edge();
    const Value copy = promote(young, next);
    if (next.target.is_pointer() || pending_.has_more()) drain(next);
    return copy;
  }

  void drain(Edge edge) {
    while (true) {
      while (edge.target.is_pointer()) {
        Edge next = no_edge();
        const Value copy = promote(edge.target, next);
        *cells<Access::write>(edge.cell, 1) = copy;
        edge = next;
      }
      if (!pending_.has_more()) return;
      edge = first_edge(pending_.pop());
    }
  }

  // Looks no further than the first page of the range, and leaves the rest pending.
  [[gnu::always_inline]] Edge first_edge(CellRange range) {
    if (range.count == 1) {
      const Value value = *cells<Access::read>(range.first, 1);
      return is_young(value) ? Edge{range.first, value} : no_edge();
    }
    const std::uint64_t count = std::min(range.count, cells_left_in_page(range.first));
    // The cells are counted as accessed below, once it is known how many were read.
    const Value* values = cells<Access::read>(range.first, 0);
    Edge edge = no_edge();
    std::uint64_t seen = skip_immediates(values, count);
    while (seen < count) {
      const Value value = values[seen++];
      if (is_young(value)) {
        edge = {range.first + (seen - 1) * cell_size, value};
        break;
      }
    }
    pager_.count<observation>(static_cast<std::uint64_t>(range.first) >> pager_.page_shift(), seen);
    if (seen < range.count) pending_.push({range.first + seen * cell_size, range.count - seen});
    return edge;
  }

  // Copies one object. Its first young field becomes `next`, and the others are left pending.
  [[gnu::always_inline]] Value promote(Value young, Edge& next) {
    MTVM_CHECK(heap_.nursery().contains(young.address()), "a young pointer reaches the nursery");
    Value* const from = cells<Access::write>(young.address(), 2);
    const Value first = from[0];
    if (is_forwarding(first)) return follow_forwarding(first, young);
    if (!young.is_pair()) return promote_object(young, from, next);

    const Value second = from[1];
    const HeapAddress copy = old_.allocate(granule_size);
    from[0] = forwarding_to(copy);
    Value* const to = cells<Access::write>(copy, 2);
    to[0] = first;
    to[1] = second;
    if (is_young(first)) {
      next = {copy, first};
      if (is_young(second)) pending_.push({copy + cell_size, 1});
    } else if (is_young(second)) {
      next = {copy + cell_size, second};
    }
    return Value::pointer(copy, Tag::pair);
  }

  [[gnu::always_inline]] Value promote_object(Value young, Value* from, Edge& next) {
    const Header header{from[0]};
    if (header.kind() >= Kind::forwarded || !header.cell().has_tag(Tag::header)) [[unlikely]] {
      throw std::logic_error("the heap is damaged: a young object has no header");
    }
    const std::uint64_t bytes = header.size_in_bytes();
    const std::uint64_t size = bytes / cell_size;
    const std::uint64_t traced = header.traced_cells();
    const HeapAddress copy = old_.allocate(bytes);
    if (size > small_cells || size > cells_left_in_page(young.address()) ||
        size > cells_left_in_page(copy)) {
      heap_.copy_bytes(copy, young.address(), bytes);
      *cells<Access::write>(young.address(), 1) = forwarding_to(copy);
      if (traced > 0) pending_.push({copy + cell_size, traced});
    } else {
      std::array<Value, small_cells> held;
      copy_granules(held.data(), from, size);
      from[0] = forwarding_to(copy);
      pager_.count<observation>(young.bits() >> pager_.page_shift(), size - 2);
      copy_granules(cells<Access::write>(copy, size), held.data(), size);
      std::uint64_t index = 1;
      while (index <= traced && !is_young(held[index])) ++index;
      if (index <= traced) {
        next = {copy + index * cell_size, held[index]};
        std::uint64_t last = traced;
        while (!is_young(held[last])) --last;
        if (last > index) pending_.push({next.cell + cell_size, last - index});
      }
    }
    return follow_forwarding(forwarding_to(copy), young);
  }

  // Unrolled, because a call to memcpy costs more than a small object takes to copy. It saves a
  // fifth of a loop that builds long chains of three-element vectors.
  [[gnu::always_inline]] static void copy_granules(Value* to, const Value* from,
                                                   std::uint64_t size) {
#pragma GCC unroll 8
    for (std::uint64_t index = 0; index < small_cells; index += 2) {
      std::memcpy(to + index, from + index, granule_size);
      if (index + 2 == size) break;
    }
  }

  Heap& heap_;
  memory::Pager& pager_;
  OldSpace& old_;
  std::uint64_t old_begin_;
  PendingCells pending_;
};

}  // namespace

void promote_survivors(Machine& machine) {
  Heap& heap = machine.heap();
  if (heap.pager().observed()) {
    Promoter<Observation::on>{heap}.promote_all(machine);
  } else {
    Promoter<Observation::off>{heap}.promote_all(machine);
  }
}

std::optional<Value> promoted_copy(Heap& heap, Value young) {
  const Value first = heap.load(young.address());
  if (!is_forwarding(first)) return std::nullopt;
  return follow_forwarding(first, young);
}

}  // namespace mtvm::vm

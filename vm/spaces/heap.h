#pragma once

// The heap as the program sees it: allocation, access to cells, and the write barrier.
//
// Invariants:
// - Nothing here collects. The nursery stretches past its size and asks for a collection at the
//   next safe point, so a primitive may hold values in C++ variables for as long as it runs.
// - Any access may fault, which invalidates every pointer and span into the heap.
// - Young objects lie below `old_start`, old ones at or above it. Old objects never move.
// - Every old cell that points at a young object is in the remembered set.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "memory/check.h"
#include "memory/page_runs.h"
#include "vm/attention.h"
#include "vm/object.h"
#include "vm/spaces/heap/limit.h"
#include "vm/spaces/heap/nursery.h"
#include "vm/spaces/heap/remembered_set.h"

namespace mtvm::vm {

class OldSpace;

// Is told of allocation some tens of kilobytes at a time, so that it can pace background work by
// it. It must make no reference.
class AllocationListener {
 public:
  virtual void on_allocation(std::uint64_t bytes) = 0;

 protected:
  ~AllocationListener() = default;
};

class Heap {
 public:
  // The size of the address space.
  static std::uint64_t capacity(const CollectorOptions& options);
  Heap(memory::Pager& pager, Attention& attention, const CollectorOptions& options);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  [[nodiscard]] Value load(HeapAddress address) { return *cells<memory::Access::read>(address, 1); }
  // Only for an object from `allocate`, `cons` or `bump` since the last safe point.
  void initialize(HeapAddress address, Value value) {
    *cells<memory::Access::write>(address, 1) = value;
  }
  void store(HeapAddress address, Value value) {
    overwrite(address, *cells<memory::Access::write>(address, 1), value);
  }
  // `store`, for a caller that has translated the address. Touches no page.
  void overwrite(HeapAddress address, Value& cell, Value value) {
    MTVM_CHECK(may_be_current(value), "a stored value is no header, and no stale young pointer");
    const Value previous = cell;
    cell = value;
    // A cell that held a young object is remembered already.
    if (address >= old_start_ && is_young(value) && !is_young(previous)) [[unlikely]] {
      remember(address, 1);
    }
  }
  // For bulk writes through spans: these cells may now point at young objects.
  void remember(HeapAddress first, std::uint64_t count);

  // How many more times `remember` can be called before it may ask for a collection.
  [[nodiscard]] std::uint64_t room_to_remember() const {
    return most_remembered_ - std::min(most_remembered_, remembered_.ranges().size());
  }
  [[nodiscard]] HeapAddress old_start() const { return old_start_; }

  [[nodiscard]] Value car(Value pair) { return load(car_address(pair)); }
  [[nodiscard]] Value cdr(Value pair) { return load(cdr_address(pair)); }
  void set_car(Value pair, Value value) { store(car_address(pair), value); }
  void set_cdr(Value pair, Value value) { store(cdr_address(pair), value); }
  [[nodiscard]] Header header(Value object) { return Header{load(object.address())}; }
  [[nodiscard]] bool is(Value value, Kind kind) {
    return value.is_object() && header(value).is(kind);
  }
  [[nodiscard]] Value field(Value object, std::uint64_t index) {
    return load(field_address(object, index));
  }
  void set_field(Value object, std::uint64_t index, Value value) {
    store(field_address(object, index), value);
  }

  Value cons(Value car, Value cdr) {
    MTVM_CHECK(may_be_current(car) && may_be_current(cdr),
               "a pair holds no header, and no stale young pointer");
    const HeapAddress address = bump(granule_size);
    Value* pair = cells<memory::Access::write>(address, 2);
    pair[0] = car;
    pair[1] = cdr;
    return Value::pointer(address, Tag::pair);
  }
  // Writes the header; the caller initializes the rest. Throws Error past --max-heap.
  Value allocate(Header header);
  Value make_object(Kind kind, std::span<const Value> fields);
  // Change its cells with `store`, not `initialize`, because a large object is old from the start.
  Value make_filled(Kind kind, std::uint64_t length, Value fill);
  Value make_flonum(double number) {
    const Value small = Value::try_small_flonum(number);
    return small.is_small_flonum() ? small : box_flonum(number);
  }

  // Whether `bump` would neither ask for a collection nor throw.
  [[nodiscard]] bool has_room(std::uint64_t bytes) const { return nursery_.has_room(bytes); }
  // Takes `bytes`, a multiple of the granule, from the nursery. Touches no page.
  HeapAddress bump(std::uint64_t bytes) {
    const HeapAddress address = nursery_.take(bytes);
    if (nursery_.is_past_checkpoint()) [[unlikely]] {
      pass_checkpoint(address);
    }
    return address;
  }
  // Where the next `bump` will allocate.
  [[nodiscard]] HeapAddress top() const { return nursery_.top(); }

  template <class Element>
  memory::PageRuns<Element> runs(HeapAddress address, std::uint64_t count) {
    return {pager_, static_cast<std::uint64_t>(address), count};
  }
  // As many of the `count` elements at `address` as lie in its page.
  template <class Element>
  std::span<const Element> read_span(HeapAddress address, std::uint64_t count) {
    return runs<const Element>(address, count).next();
  }
  template <class Element>
  std::span<Element> write_span(HeapAddress address, std::uint64_t count) {
    return runs<Element>(address, count).next();
  }
  void read_bytes(HeapAddress from, std::span<std::byte> to);
  void write_bytes(HeapAddress to, std::span<const std::byte> from);
  // The ranges may overlap. Does not `remember`.
  void copy_bytes(HeapAddress to, HeapAddress from, std::uint64_t bytes);

  [[nodiscard]] bool is_young(Value value) const {
    return value.is_pointer() && HeapAddress{value.bits()} < old_start_;
  }
  // Changes whenever young objects have moved.
  [[nodiscard]] std::uint64_t nursery_generation() const { return nursery_.generation(); }
  memory::Pager& pager() { return pager_; }
  void check_interrupt() { attention_.check_interrupt(); }
  // Brings the pager's `allocations` up to date. Call it before reading or resetting the counters.
  void count_allocations() { nursery_.count_allocations(); }
  HeapLimit& limit() { return limit_; }

  // Whether it is the scout that is running (vm/evaluator/scout.h). Small objects can be allocated
  // meanwhile, and are taken back with `return_to`.
  [[nodiscard]] bool is_previewed() const { return pager_.is_previewed(); }
  void return_to(Nursery::Bookmark place) { nursery_.return_to(place); }

  // For the collector.
  [[nodiscard]] const Nursery& nursery() const { return nursery_; }
  RememberedSet& remembered() { return remembered_; }
  OldSpace& old_space() { return *old_; }
  // Declares every young object dead, and sets how much the nursery holds from now on.
  void empty_nursery(std::uint64_t next_size);
  void resize_nursery(std::uint64_t bytes) { nursery_.resize(bytes); }
  // Null for none.
  void set_listener(AllocationListener* listener) { listener_ = listener; }

 private:
  template <memory::Access access>
  Value* cells(HeapAddress address, std::size_t count) {
    return reinterpret_cast<Value*>(
        pager_.translate<access>(static_cast<std::uint64_t>(address), count));
  }
  // False for what cannot be a value, and for a young pointer from before the last collection that
  // the nursery has not caught up with.
  [[nodiscard]] bool may_be_current(Value value) const {
    return !value.has_tag(Tag::header) && (!is_young(value) || nursery_.contains(value.address()));
  }
  Value box_flonum(double number);
  // Requests a collection if the nursery is full, and sets the next checkpoint. Past --max-heap, it
  // takes back the allocation at `address` and throws Error.
  void pass_checkpoint(HeapAddress address);
  void set_checkpoint() { nursery_.set_checkpoint(limit_.allowance() - large_bytes_); }
  void admit(std::uint64_t bytes) { limit_.admit(nursery_.used_bytes() + large_bytes_, bytes); }
  void tell_listener(std::uint64_t bytes);
  // With --gc off nothing moves, so nothing is young and there is no need for a barrier.
  [[nodiscard]] bool is_collected() const { return old_start_ != HeapAddress{}; }
  [[nodiscard]] bool is_large(std::uint64_t bytes) const;
  HeapAddress place(Header header);

  memory::Pager& pager_;
  Attention& attention_;
  HeapAddress old_start_;
  Nursery nursery_;
  HeapLimit limit_;
  std::uint64_t large_bytes_ = 0;  // Allocated straight in `old_` since the last collection.
  std::unique_ptr<OldSpace> old_;
  RememberedSet remembered_;
  std::uint64_t most_remembered_;
  AllocationListener* listener_ = nullptr;
};

}  // namespace mtvm::vm

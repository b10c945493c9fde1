#include "vm/spaces/heap.h"

#include <algorithm>
#include <array>
#include <bit>

#include "memory/store/indivisibly.h"
#include "vm/machine_options.h"
#include "vm/spaces/heap/old_space.h"

namespace mtvm::vm {
namespace {

// The remembered set is full at one range for this many bytes of nursery, so that it takes an
// eighth as much memory as the nursery does.
constexpr std::uint64_t nursery_bytes_per_range = 8 * sizeof(CellRange);

std::uint64_t young_capacity(const CollectorOptions& options) {
  return HeapLimit{options.max_heap}.young_capacity();
}

}  // namespace

// The old generation has three times the addresses of the young: for live data, for garbage that
// awaits a collection, and for holes.
std::uint64_t Heap::capacity(const CollectorOptions& options) {
  return (options.enabled ? 4 : 1) * young_capacity(options);
}

Heap::Heap(memory::Pager& pager, Attention& attention, const CollectorOptions& options)
    : pager_(pager),
      attention_(attention),
      old_start_(HeapAddress{options.enabled ? young_capacity(options) : 0}),
      nursery_(pager, options, HeapLimit{options.max_heap}.fit_nursery(options.nursery_size)),
      limit_(options.max_heap),
      old_(std::make_unique<OldSpace>(pager, young_capacity(options), capacity(options))),
      most_remembered_(nursery_.whole_size() / nursery_bytes_per_range) {
  set_checkpoint();
}

Heap::~Heap() = default;

void Heap::remember(HeapAddress first, std::uint64_t count) {
  if (first < old_start_ || count == 0 || !is_collected() || is_previewed()) return;
  MTVM_CHECK(static_cast<std::uint64_t>(first + count * cell_size) <= old_->end(),
             "remembered cells lie in the old generation");
  memory::indivisibly([&] { remembered_.add({first, count}); });
  if (remembered_.ranges().size() > most_remembered_) attention_.request(Attention::collection);
}

// A large object would overfill the nursery, and copying it would lengthen the pause.
inline bool Heap::is_large(std::uint64_t bytes) const {
  constexpr std::uint64_t always_small = 1024;
  return bytes > always_small && bytes > nursery_.whole_size() / 4 && is_collected();
}

inline HeapAddress Heap::place(Header header) {
  const std::uint64_t bytes = header.size_in_bytes();
  HeapAddress address{};
  if (is_large(bytes)) [[unlikely]] {
    if (is_previewed()) memory::end_preview();
    attention_.request(Attention::collection);
    admit(bytes);
    address = old_->allocate(bytes);
    large_bytes_ += bytes;
    pager_.counters().allocations += bytes / cell_size;
    tell_listener(bytes);
  } else {
    address = bump(bytes);
  }
  initialize(address, header.cell());
  return address;
}

Value Heap::allocate(Header header) {
  const HeapAddress address = place(header);
  if (address >= old_start_ && is_collected() && header.traced_cells() > 0) [[unlikely]] {
    // `initialize` has no barrier, so the next collection scans all of this object, even if the
    // caller throws before it has filled it.
    memory::fill_cells(pager_, static_cast<std::uint64_t>(address + cell_size),
                       header.traced_cells(), Value::fixnum(0));
    remember(address + cell_size, header.traced_cells());
  }
  return Value::pointer(address, header.is(Kind::closure) ? Tag::closure : Tag::object);
}

Value Heap::make_object(Kind kind, std::span<const Value> fields) {
  const Value object = allocate(Header{kind, fields.size()});
  write_bytes(payload_address(object), std::as_bytes(fields));
  return object;
}

Value Heap::make_filled(Kind kind, std::uint64_t length, Value fill) {
  const Value object = Value::pointer(place(Header{kind, length}), Tag::object);
  constexpr std::uint64_t cells_between_checks = std::uint64_t{1} << 18;
  const auto fill_from = [&](std::uint64_t index) {
    memory::fill_cells(pager_, static_cast<std::uint64_t>(field_address(object, index)),
                       std::min(length - index, cells_between_checks), fill);
  };
  fill_from(0);
  for (std::uint64_t done = cells_between_checks; done < length; done += cells_between_checks) {
    if (attention_.take(Attention::interrupt)) {
      // Every traced cell of an old object must hold a value, so the object becomes raw bytes.
      initialize(object.address(), Header{Kind::bytevector, length * cell_size}.cell());
      throw Interrupted{};
    }
    fill_from(done);
  }
  if (is_young(fill)) remember(payload_address(object), length);
  return object;
}

Value Heap::box_flonum(double number) {
  const HeapAddress address = bump(granule_size);
  Value* box = cells<memory::Access::write>(address, 2);
  box[0] = Header{Kind::flonum, 1}.cell();
  box[1] = Value::from_bits(std::bit_cast<std::uint64_t>(number));
  return Value::pointer(address, Tag::object);
}

void Heap::pass_checkpoint(HeapAddress address) {
  if (is_previewed()) return set_checkpoint();
  if (nursery_.is_overfull()) attention_.request(Attention::collection);
  // The next two steps may throw, and must not leave a gap in the nursery if they do.
  const std::uint64_t bytes = nursery_.give_back(address);
  admit(bytes);
  tell_listener(Nursery::checkpoint_spacing + bytes);
  nursery_.take(bytes);
  set_checkpoint();
}

void Heap::tell_listener(std::uint64_t bytes) {
  if (listener_ != nullptr) memory::indivisibly([&] { listener_->on_allocation(bytes); });
}

void Heap::read_bytes(HeapAddress from, std::span<std::byte> to) {
  memory::read_runs(pager_, static_cast<std::uint64_t>(from), to);
}

void Heap::write_bytes(HeapAddress to, std::span<const std::byte> from) {
  memory::write_runs(pager_, static_cast<std::uint64_t>(to), from);
}

void Heap::copy_bytes(HeapAddress to, HeapAddress from, std::uint64_t bytes) {
  std::array<std::byte, 4096> buffer;
  const bool backwards = from < to && to < from + bytes;
  // How much of what is left of a range lies in the page that is copied next.
  const auto in_next_page = [&](HeapAddress first) -> std::uint64_t {
    const auto address = static_cast<std::uint64_t>(first);
    return backwards ? ((address + bytes - 1) & (pager_.page_size() - 1)) + 1
                     : pager_.bytes_left_in_page(address);
  };
  while (bytes > 0) {
    const std::uint64_t size =
        std::min({bytes, buffer.size(), in_next_page(from), in_next_page(to)});
    const std::uint64_t offset = backwards ? bytes - size : 0;
    const std::byte* source = read_span<std::byte>(from + offset, size).data();
    // Only a miss can take the source's frame away.
    if (memory::may_miss<memory::Access::write>(pager_, static_cast<std::uint64_t>(to + offset))) {
      std::memcpy(buffer.data(), source, size);
      source = buffer.data();
    }
    std::memmove(write_span<std::byte>(to + offset, size).data(), source, size);
    if (!backwards) {
      from = from + size;
      to = to + size;
    }
    bytes -= size;
  }
}

void Heap::empty_nursery(std::uint64_t next_size) {
  nursery_.empty();
  nursery_.resize(next_size);
  remembered_.clear();
  limit_.renew_allowance();
  large_bytes_ = 0;
  set_checkpoint();
}

}  // namespace mtvm::vm

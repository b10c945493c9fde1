#include "vm/spaces/stack.h"

#include <algorithm>
#include <array>

#include "vm/error.h"
#include "vm/machine_options.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm {
namespace {

using memory::Access;

// The smallest page holds exactly one record of this size.
constexpr unsigned min_register_limit = 30;
// How many of the innermost return addresses `abandon` keeps.
constexpr std::size_t abandoned_depth = 10'000;
constexpr ReturnWord stub_return{CodeSpace::underflow_stub, 1, 0};

}  // namespace

std::uint64_t Stack::capacity(const MachineOptions& options) {
  return options.max_stack + 2 * memory::max_page_size;
}

Stack::Stack(memory::Pager& pager, Heap& heap, Attention& attention, const MachineOptions& options)
    : pager_(pager),
      heap_(heap),
      attention_(attention),
      // The room that is kept free at the end of each page should be a small part of it.
      register_limit_(std::clamp(static_cast<unsigned>(page_cells() / 8), min_register_limit,
                                 max_register_limit)),
      page_limit_(std::max<std::uint64_t>(options.max_stack >> pager.page_shift(), 2)),
      growth_limit_(options.collector.enabled ? options.collector.nursery_size >> pager.page_shift()
                                              : page_limit_) {
  reset(Value::boolean(false));
}

Value* Stack::start_page(std::uint64_t page, Value link, std::size_t cells_used) {
  Value* record =
      move_to((page << pager_.page_shift()) + first_record * cell_size, first_record + cells_used);
  ++rearrangements_;
  record[-2] = link;
  record[-1] = stub_return.cell();
  return record;
}

void Stack::leave_pages_above(std::uint64_t page) {
  if (page < page_) {
    pager_.forget((page + 1) << pager_.page_shift(), (page_ + 1) << pager_.page_shift());
  }
  watermark_ = std::min(watermark_, page);
}

void Stack::reset(Value continuation) {
  MTVM_CHECK(continuation.is_boolean() || continuation.is_object(),
             "a continuation is a boolean or a saved record");
  leave_pages_above(0);
  start_page(0, continuation, 0);
  live_ = 0;
}

void Stack::abandon() {
  abandoned_ = backtrace(abandoned_depth);
  reset(Value::boolean(true));
}

void Stack::make_room() {
  const std::uint64_t top = top_address();
  const std::size_t index = (top & (pager_.page_size() - 1)) / cell_size;
  const std::size_t last_start = page_cells() - register_limit_;
  if (index <= last_start) return;
  if (!can_grow()) {
    throw Error("stack overflow: recursion is deeper than --max-stack allows", {},
                ErrorKind::stack_overflow);
  }

  // The caller moves too if it fits. Otherwise a loop in it would change pages at every call.
  const Value* record = resume();
  std::size_t caller = ReturnWord{record[-1]}.distance();
  if (first_record + caller > last_start) caller = 0;
  const std::size_t count = caller + live_;
  MTVM_CHECK(count <= register_limit_, "a caller and its callee's arguments fit in its registers");
  std::array<Value, max_register_limit> moved;
  std::copy_n(record - caller, count, moved.begin());
  pager_.count<memory::Observation::ask>(page_, count);

  Value* first = start_page(page_ + 1, Value::from_bits(top - caller * cell_size), count);
  std::copy_n(moved.begin(), count, first);
  record_ = first + caller;
  if (page_ - watermark_ > growth_limit_) attention_.request(Attention::collection);
}

bool Stack::underflow() {
  ++rearrangements_;
  live_ = 0;
  const Value link = *move_to(page_ << pager_.page_shift(), 1);
  if (page_ > 0) {
    MTVM_CHECK(link.bits() >> pager_.page_shift() == page_ - 1,
               "a stack page links to the page below it");
    leave_pages_above(page_ - 1);
    move_to(link.bits(), 0);
    return true;
  }
  if (!link.is_object()) {
    record_ += first_record;
    return false;
  }
  const ReturnWord word{heap_.field(link, saved_return_word)};
  const std::size_t registers = word.distance() - 1;
  Value* record = start_page(0, heap_.field(link, saved_caller), registers + 1);
  heap_.read_bytes(field_address(link, saved_registers),
                   std::as_writable_bytes(std::span{record, registers}));
  record[registers] = word.cell();
  record_ = record + word.distance();
  return true;
}

// Visits the callers on the stack, innermost first, while `visit` says so. Returns page 0's link.
template <class Visit>
Value Stack::for_each_record(Visit visit) {
  std::uint64_t top = top_address();
  for (std::uint64_t page = page_;; --page) {
    auto [cells, record] = open_page<Access::read>(top);
    while (record > first_record) {
      const ReturnWord word{cells[record - 1]};
      record = caller_of(record, word);
      if (!visit(word, cells + record)) return Value::boolean(false);
    }
    if (page == 0) return cells[0];
    top = cells[0].bits();
  }
}

Value Stack::capture() {
  Value innermost = Value::absent();
  Value outermost = Value::absent();
  const auto append = [&](Value continuation) {
    if (innermost.is_absent()) {
      innermost = continuation;
    } else {
      heap_.initialize(field_address(outermost, saved_caller), continuation);
    }
    outermost = continuation;
  };
  append(for_each_record([&](ReturnWord word, const Value* registers) {
    std::array<Value, saved_registers + max_register_limit> fields;
    const std::size_t count = word.distance() - 1;
    fields[saved_caller] = Value::boolean(false);
    fields[saved_return_word] = word.cell();
    for (std::size_t index = 0; index < count; ++index) {
      fields[saved_registers + index] = word.is_live(index) ? registers[index] : Value::fixnum(0);
    }
    append(heap_.make_object(Kind::saved_record, {fields.data(), saved_registers + count}));
    return true;
  }));
  reset(innermost);
  return innermost;
}

std::vector<CodeAddress> Stack::backtrace(std::size_t most) {
  std::vector<CodeAddress> addresses;
  const auto add = [&](ReturnWord word, const Value* /*registers*/ = nullptr) {
    addresses.push_back(word.address());
    return addresses.size() < most;
  };
  Value link = for_each_record(add);
  while (link.is_object() && add(ReturnWord{heap_.field(link, saved_return_word)})) {
    link = heap_.field(link, saved_caller);
  }
  if (link == Value::boolean(true)) {
    // Below what is here lay the abandoned stack: its innermost callers, then those of its page 0.
    const auto outermost =
        abandoned_.begin() + std::min<std::ptrdiff_t>(std::ssize(abandoned_), abandoned_depth);
    addresses.insert(addresses.end(), abandoned_.begin(), outermost);
    addresses.resize(std::min(addresses.size(), most));
    addresses.insert(addresses.end(), outermost, abandoned_.end());
  } else if (addresses.size() == most && page_ > 0) {
    // Add the outermost callers, those of page 0. Page 1's link leads to the topmost of them, so
    // the pages in between need not be read.
    const Value top = open_page<Access::read>(pager_.page_size() + cell_size).cells[0];
    auto [cells, record] = open_page<Access::read>(top.bits());
    while (record > first_record) {
      const ReturnWord word{cells[record - 1]};
      record = caller_of(record, word);
      addresses.push_back(word.address());
    }
  }
  return addresses;
}

}  // namespace mtvm::vm

#pragma once

// The stack space.
//
// Each call has a record: a run of registers that starts at the record pointer, with a ReturnWord
// just below it. Each page holds
//
//   link | return word to the Underflow stub | record | return word | record | ... | unused
//
// On page 0 the link is the rest of the continuation, which call/cc has moved to the heap as a
// chain of Kind::saved_record objects. If there is none it is #f, or #t after `abandon`. On other
// pages the link is the address of the record pointer to go back to, in the page below.
//
// Invariants:
// - A record never straddles a page. A procedure starts only where `register_limit` cells are left,
//   and otherwise goes on the next page.
// - The pages below the watermark have not changed since `update_roots`. So they point at no young
//   object, and hold no pointer in a dead register.
//
// While the evaluator runs, it alone knows the record pointer. It hands it over with `suspend`
// before anything else here is used, and takes it back with `resume`. Everything that walks or
// moves records may fault, which invalidates the record pointer.

#include <cstdint>
#include <vector>

#include "memory/check.h"
#include "memory/pager.h"
#include "vm/attention.h"
#include "vm/bytecode/return_word.h"
#include "vm/spaces/heap.h"

namespace mtvm::vm {

struct MachineOptions;

class Stack {
 public:
  static constexpr unsigned max_register_limit = 64;
  // The cell of each page at which its records start, after the link and the stub's return word.
  static constexpr std::size_t first_record = 2;
  // The fields of a Kind::saved_record object. Dead registers are zero. The marker expects the
  // return word first, in the header's granule, where it can never be on another page.
  enum SavedField : std::uint8_t { saved_return_word, saved_caller, saved_registers };

  static std::uint64_t capacity(const MachineOptions& options);
  Stack(memory::Pager& pager, Heap& heap, Attention& attention, const MachineOptions& options);

  // How many registers a procedure may use, the start of its callee's record included.
  [[nodiscard]] unsigned register_limit() const { return register_limit_; }

  void suspend(Value* record) {
    record_ = record;
    MTVM_CHECK(top_address() >> pager_.page_shift() == page_,
               "the record pointer lies in the stack's top page");
  }
  // The first `live` registers of the top record hold values.
  void suspend(Value* record, unsigned live) {
    MTVM_CHECK(live <= register_limit_, "a record has at most `register_limit` registers");
    suspend(record);
    live_ = live;
  }
  // May fault. The record pointer is good until this space is next touched.
  Value* resume() { return move_to(top_address(), 0); }

  // Leaves one empty record, which returns to `continuation`: a result of `capture`, or #f to stop.
  void reset(Value continuation);
  // Like `reset(#f)`, but `backtrace` goes on showing what was here.
  void abandon();
  [[nodiscard]] bool can_grow() const { return page_ + 1 < page_limit_; }
  // Moves the top record to the next page if it lacks room. Throws Error at --max-stack.
  void make_room();
  // For the Underflow stub: brings back the caller of a page's first record, with an empty record
  // above it. False if there is no caller.
  bool underflow();
  // Moves all but the top record to the heap, and leaves that one empty.
  Value capture();
  // Return addresses: the innermost `most` and then, if that cuts them short, those of page 0.
  std::vector<CodeAddress> backtrace(std::size_t most);
  // The return addresses that `abandon` last kept for that. The loader keeps their origins.
  [[nodiscard]] std::span<const CodeAddress> abandoned() const { return abandoned_; }

  // Replaces each live heap pointer with `update` of it, top down, and zeroes all that is dead, so
  // that afterwards every page below `page_count` is a plain array of values. It stops at the pages
  // that have not changed since the last call. `update` must not touch this space.
  template <class Update>
  void update_roots(Update update);
  [[nodiscard]] std::uint64_t page_count() const { return page_ + 1; }
  // For a reader that walks the stack by itself. It touches no page.
  struct Position {
    std::uint64_t top;  // The address of the top record.
    unsigned live;      // How many of that record's registers hold values.
    std::uint64_t watermark;
  };
  [[nodiscard]] Position position() const { return {top_address(), live_, watermark_}; }
  memory::Pager& pager() { return pager_; }
  // Changes whenever records have been replaced or moved to other addresses.
  [[nodiscard]] std::uint64_t rearrangements() const { return rearrangements_; }

  // For undoing the scout's calls and returns, which change only copies of the pages.
  struct Bookmark {
    Position position;
    std::uintptr_t bias;
    std::uint64_t rearrangements;
  };
  [[nodiscard]] Bookmark bookmark() const { return {position(), bias_, rearrangements_}; }
  void return_to(Bookmark place) {
    point_at(place.position.top, place.bias);
    live_ = place.position.live;
    watermark_ = place.position.watermark;
    rearrangements_ = place.rearrangements;
  }

 private:
  // The cells of one page, and the record pointer of its topmost record as an index into them.
  struct Page {
    Value* cells;
    std::size_t top;
  };

  [[nodiscard]] std::uint64_t top_address() const {
    return reinterpret_cast<std::uintptr_t>(record_) - bias_;
  }
  [[nodiscard]] std::size_t page_cells() const { return pager_.page_size() / cell_size; }
  template <memory::Access access>
  Page open_page(std::uint64_t top) {
    const std::uint64_t start = top & ~std::uint64_t{pager_.page_size() - 1};
    const std::size_t index = (top - start) / cell_size;
    return {reinterpret_cast<Value*>(pager_.translate<access>(start, index)), index};
  }
  Value* move_to(std::uint64_t address, std::size_t cells_used) {
    const std::byte* record = pager_.translate<memory::Access::write>(address, cells_used);
    point_at(address, reinterpret_cast<std::uintptr_t>(record) - address);
    return record_;
  }
  void point_at(std::uint64_t address, std::uintptr_t bias) {
    record_ = reinterpret_cast<Value*>(bias + address);
    bias_ = bias;
    page_ = address >> pager_.page_shift();
    attention_.set_limit(bias_ + ((page_ + 1) << pager_.page_shift()) -
                         register_limit_ * cell_size);
  }
  // Takes and returns the index of a record in its page.
  static std::size_t caller_of(std::size_t record, ReturnWord word) {
    MTVM_CHECK(
        word.cell().is_fixnum() && word.distance() > 0 && word.distance() <= record - first_record,
        "a return word leads to a record in the same page");
    return record - word.distance();
  }
  Value* start_page(std::uint64_t page, Value link, std::size_t cells_used);
  void leave_pages_above(std::uint64_t page);
  template <class Visit>
  Value for_each_record(Visit visit);

  memory::Pager& pager_;
  Heap& heap_;
  Attention& attention_;
  unsigned register_limit_;
  std::uint64_t page_limit_;
  std::uint64_t growth_limit_;  // Pages of growth that call for a collection.

  Value* record_ = nullptr;
  std::uintptr_t bias_ = 0;  // record_ minus its address in the space.
  unsigned live_ = 0;
  std::uint64_t page_ = 0;
  std::uint64_t watermark_ = 0;  // The lowest page that has changed since `update_roots`.
  std::uint64_t rearrangements_ = 0;
  std::vector<CodeAddress> abandoned_;
};

template <class Update>
void Stack::update_roots(Update update) {
  const auto visit = [&](Value& cell) {
    if (cell.is_pointer()) cell = update(cell);
  };
  MTVM_CHECK(watermark_ <= page_, "the watermark is never above the top page");
  std::uint64_t top = top_address();
  std::size_t live = live_;
  for (std::uint64_t page = page_;; --page) {
    auto [cells, record] = open_page<memory::Access::write>(top);
    std::memset(static_cast<void*>(cells + record + live), 0,
                (page_cells() - record - live) * cell_size);
    for (; live > 0; --live) visit(cells[record + live - 1]);
    while (record > first_record) {
      const ReturnWord word{cells[record - 1]};
      record = caller_of(record, word);
      for (std::size_t index = 0; index + 1 < word.distance(); ++index) {
        if (word.is_live(index)) {
          visit(cells[record + index]);
        } else {
          cells[record + index] = Value::fixnum(0);
        }
      }
    }
    visit(cells[0]);
    if (page == watermark_) break;
    top = cells[0].bits();
  }
  watermark_ = page_;
}

}  // namespace mtvm::vm

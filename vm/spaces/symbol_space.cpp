#include "vm/spaces/symbol_space.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <utility>

#include "memory/check.h"
#include "memory/page_runs.h"
#include "memory/space/page_reader.h"
#include "memory/store/indivisibly.h"
#include "vm/error.h"
#include "vm/machine_options.h"
#include "vm/spaces/extents.h"
#include "vm/spaces/name_area.h"

// A symbol is a word that holds its name's hash above its length, and then the bytes of the name. A
// record type is a word of length in bytes, its name, and the names of its fields. The intern table
// is open-addressed; a slot is empty (zero) or holds a name's hash above the symbol's address, so
// that a probe seldom reads a name. The table does not keep a symbol alive.

namespace mtvm::vm {
namespace {

constexpr std::uint64_t initial_table_slots = 512;
// More than the names of any ordinary program, and little beside a nursery.
constexpr std::uint64_t usual_charge_step = std::uint64_t{256} << 10;
constexpr std::uint64_t charge_step_under_stress = 256;

constexpr const char* full_message = "the symbol space is full: it holds 4 GiB";

std::uint64_t offset_of(Value named) { return static_cast<std::uint64_t>(named.symbol_address()); }

// Sets the bit of a symbol or record type, and ignores any other value.
void add_to(SparseBitmap& granules, Value value) {
  if (!value.is_symbol() && !value.is_record_type()) return;
  granules.grow(offset_of(value) / granule_size + 1);
  granules.set(offset_of(value) / granule_size);
}

constexpr std::size_t name_block_size = 4096;

std::uint64_t name_size(std::string_view name) { return name.size(); }
std::uint64_t name_size(const LongName& name) { return name.size; }

// Calls `visit(block, offset)` along a name. Both forms of a name are cut at the same places.
template <class Visit>
void for_each_block(std::string_view name, Visit visit) {
  for (std::size_t offset = 0; offset < name.size(); offset += name_block_size) {
    visit(name.substr(offset, name_block_size), offset);
  }
}

template <class Visit>
void for_each_block(const LongName& name, Visit visit) {
  std::array<char, name_block_size> buffer;
  for (std::uint64_t offset = 0; offset < name.size; offset += name_block_size) {
    const std::span block = std::span{buffer}.first(std::min(name.size - offset, name_block_size));
    name.read(offset, block);
    visit(std::string_view{block.data(), block.size()}, offset);
  }
}

// The result has 32 bits.
template <class Name>
std::uint64_t hash_of_name(const Name& name) {
  std::uint64_t hash = 0;
  for_each_block(name, [&](std::string_view block, std::uint64_t /*offset*/) {
    hash = XXH3_64bits_withSeed(block.data(), block.size(), hash) >> 32;
  });
  return hash;
}

}  // namespace

using memory::Access;

Cell CellPool::add(Value value) {
  std::uint64_t address = first_free_;
  if (address != 0) {
    first_free_ = space_.read_word(address);
  } else {
    if (next_ == end_) {
      next_ = space_.take_zeroed_pages(space_.pager().page_size());
      end_ = next_ + space_.pager().page_size();
      const auto page = static_cast<SymbolAddress>(next_);
      pages_.insert(std::ranges::upper_bound(pages_, page), page);
    }
    address = std::exchange(next_, next_ + width_ * cell_size);
  }
  space_.pager().counters().allocations += width_;
  space_.store(static_cast<Cell>(address), value);
  return static_cast<Cell>(address);
}

void CellPool::free(Cell first) {
  const auto address = static_cast<std::uint64_t>(first);
  space_.write_word(address, first_free_);  // An address is a multiple of eight, as a fixnum is.
  memory::fill_cells(space_.pager(), address + cell_size, width_ - 1, Value::fixnum(0));
  first_free_ = address;
}

SymbolHolder::SymbolHolder(SymbolSpace& space) : space_(space) { space.holders_.push_back(this); }

SymbolHolder::~SymbolHolder() { std::erase(space_.holders_, this); }

// What the header need not show. The bitmaps have a bit for each granule of the space.
struct SymbolSpace::Parts {
  Parts(SymbolSpace& space, bool stress)
      : pages(capacity >> space.pager().page_shift()),
        symbols(space, stress),
        record_types(space, stress) {}

  Extents pages;
  NameArea symbols;
  NameArea record_types;
  SparseBitmap pinned{0};
  std::optional<SparseBitmap> kept_in_cycle;
};

SymbolSpace::SymbolSpace(memory::Pager& pager, const Heap& heap, Attention& attention,
                         const CollectorOptions& options)
    : pager_(pager),
      heap_(heap),
      attention_(attention),
      parts_(std::make_unique<Parts>(*this, options.stress)),
      table_slots_(initial_table_slots),
      charge_step_(options.stress ? charge_step_under_stress : usual_charge_step) {
  // The table takes page zero, which is never given out again, so zero can stand for no address.
  table_ = take_zeroed_pages(table_slots_ * cell_size);
}

SymbolSpace::~SymbolSpace() = default;

SymbolAddress SymbolSpace::take_pages(std::uint64_t bytes) {
  const std::optional<std::uint64_t> page =
      parts_->pages.take(round_up_to(pager_.page_size(), bytes) >> pager_.page_shift());
  if (!page) fail_full(full_message);
  return static_cast<SymbolAddress>(*page << pager_.page_shift());
}

void SymbolSpace::free_pages(SymbolAddress first, std::uint64_t bytes) {
  const auto begin = static_cast<std::uint64_t>(first);
  const std::uint64_t end = begin + round_up_to(pager_.page_size(), bytes);
  const std::uint64_t page = std::max<std::uint64_t>(1, begin >> pager_.page_shift());
  parts_->pages.give_back(page, (end >> pager_.page_shift()) - page);
  pager_.drop(begin, end);
}

std::uint64_t SymbolSpace::take_zeroed_pages(std::uint64_t bytes) {
  const auto start = static_cast<std::uint64_t>(take_pages(bytes));
  memory::fill_cells(pager_, start, bytes / cell_size, Value::fixnum(0));
  return start;
}

std::uint64_t SymbolSpace::spanned_bytes() const {
  return parts_->pages.end() << pager_.page_shift();
}

std::uint64_t SymbolSpace::free_bytes() const {
  return parts_->pages.free_count() << pager_.page_shift();
}

void SymbolSpace::charge(std::uint64_t bytes) {
  small_charges_ += bytes;
  if (small_charges_ < charge_step_) return;
  charges_ += std::exchange(small_charges_, 0);
  attention_.request(Attention::collection);
}

void SymbolSpace::fail_full(const char* message) {
  charge(capacity);
  throw Error(message, {}, ErrorKind::limit);
}

std::uint64_t SymbolSpace::take_charges() { return std::exchange(charges_, 0); }

template <class Name>
bool SymbolSpace::has_name(std::uint64_t symbol, const Name& name) {
  if (static_cast<std::uint32_t>(read_word(symbol)) != name_size(name)) return false;
  bool same = true;
  for_each_block(name, [&](std::string_view block, std::uint64_t offset) {
    memory::PageRuns<const char> runs(pager_, symbol + cell_size + offset, block.size());
    while (runs.has_more()) {
      const std::span run = runs.next();
      same = same && block.starts_with({run.data(), run.size()});
      block.remove_prefix(run.size());
    }
  });
  return same;
}

template <class Name>
Value SymbolSpace::add_symbol(const Name& name, std::uint64_t hash) {
  if (name_size(name) > std::numeric_limits<std::uint32_t>::max()) fail_full(full_message);
  const std::uint64_t symbol = parts_->symbols.add(hash << 32 | name_size(name));
  for_each_block(name, [&](std::string_view block, std::uint64_t offset) {
    memory::write_runs(pager_, symbol + cell_size + offset, std::as_bytes(std::span{block}));
  });
  charge(granule_size + name_size(name));
  return keep_through_cycle(Value::symbol(static_cast<SymbolAddress>(symbol)));
}

template <class Name>
Value SymbolSpace::find_or_add(const Name& name) {
  // The scout may find a symbol, but not make one or keep one alive.
  const bool is_previewed = pager_.is_previewed();
  if (2 * symbol_count_ >= table_slots_ && !is_previewed) grow_table();
  const std::uint64_t hash = hash_of_name(name);
  for (std::uint64_t probe = hash;; ++probe) {
    const std::uint64_t slot = slot_address(probe);
    const std::uint64_t entry = read_word(slot);
    if (entry == 0) {
      if (is_previewed) return Value::unknown();
      const Value symbol = add_symbol(name, hash);
      write_word(slot, hash << 32 | offset_of(symbol));
      ++symbol_count_;
      return symbol;
    }
    const auto address = static_cast<std::uint32_t>(entry);
    if (entry >> 32 == hash && has_name(address, name)) {
      return keep_through_cycle(Value::symbol(SymbolAddress{address}));
    }
  }
}

// Inlining this takes a quarter off the time that the table takes to grow.
[[gnu::always_inline]] inline void SymbolSpace::enter(std::uint64_t entry) {
  std::uint64_t probe = entry >> 32;
  while (read_word(slot_address(probe)) != 0) ++probe;
  write_word(slot_address(probe), entry);
}

void SymbolSpace::grow_table() {
  const std::uint64_t old_bytes = table_slots_ * cell_size;
  const std::uint64_t old_table = std::exchange(table_, take_zeroed_pages(2 * old_bytes));
  table_slots_ *= 2;
  for (std::uint64_t slot = old_table; slot < old_table + old_bytes; slot += cell_size) {
    if (const std::uint64_t entry = read_word(slot); entry != 0) enter(entry);
  }
  free_pages(static_cast<SymbolAddress>(old_table), old_bytes);
}

// This works in place, so that it cannot fail when the space is full. A search stops at an empty
// slot, so whatever follows a removed entry in the same run of full slots is entered again.
void SymbolSpace::sweep_table(const Bits& live) {
  std::uint64_t first_empty = 0;
  while (read_word(slot_address(first_empty)) != 0) ++first_empty;
  bool run_is_broken = false;
  for (std::uint64_t probe = first_empty; probe < first_empty + table_slots_; ++probe) {
    const std::uint64_t entry = read_word(slot_address(probe));
    if (entry == 0) {
      run_is_broken = false;
    } else if (!live.test(static_cast<std::uint32_t>(entry) / granule_size)) {
      write_word(slot_address(probe), 0);
      --symbol_count_;
      run_is_broken = true;
    } else if (run_is_broken) {
      write_word(slot_address(probe), 0);
      enter(entry);
    }
  }
}

Value SymbolSpace::intern(std::string_view name) { return find_or_add(name); }
Value SymbolSpace::intern(const LongName& name) { return find_or_add(name); }
Value SymbolSpace::make_uninterned(std::string_view name) {
  return add_symbol(name, hash_of_name(name));
}
Value SymbolSpace::make_uninterned(const LongName& name) {
  return add_symbol(name, hash_of_name(name));
}

std::string_view SymbolSpace::name_part(Value symbol, std::uint64_t offset,
                                        std::span<char> buffer) {
  const auto size = static_cast<std::uint32_t>(read_word(offset_of(symbol)));
  const std::span part = buffer.first(std::min(size - offset, buffer.size()));
  memory::read_runs(pager_, offset_of(symbol) + cell_size + offset, std::as_writable_bytes(part));
  return {part.data(), part.size()};
}

std::string SymbolSpace::name(Value symbol) {
  std::uint64_t head = 0;
  read_bytes(offset_of(symbol), std::as_writable_bytes(std::span{&head, 1}));
  std::string text(static_cast<std::uint32_t>(head), '\0');
  read_bytes(offset_of(symbol) + cell_size, std::as_writable_bytes(std::span{text}));
  return text;
}

void SymbolSpace::read_bytes(std::uint64_t address, std::span<std::byte> to) {
  if (uncounted_ == nullptr) return memory::read_runs(pager_, address, to);
  while (!to.empty()) {
    const std::size_t size = std::min(to.size(), pager_.bytes_left_in_page(address));
    const std::byte* page = uncounted_->read(address >> pager_.page_shift());
    std::copy_n(page + address % pager_.page_size(), size, to.begin());
    address += size;
    to = to.subspan(size);
  }
}

void SymbolSpace::read_uncounted(memory::PageReader& reader, const std::function<void()>& work) {
  uncounted_ = &reader;
  try {
    work();
  } catch (...) {
    uncounted_ = nullptr;
    throw;
  }
  uncounted_ = nullptr;
}

std::uint32_t SymbolSpace::name_hash(Value symbol) {
  return static_cast<std::uint32_t>(read_word(offset_of(symbol)) >> 32);
}

Value SymbolSpace::make_record_type(Value name, std::span<const Value> fields) {
  const std::uint64_t bytes = (1 + fields.size()) * cell_size;
  const std::uint64_t type = parts_->record_types.add(bytes);
  write_word(type + cell_size, name.bits());
  memory::write_runs(pager_, type + 2 * cell_size, std::as_bytes(fields));
  charge(granule_size + bytes);
  return keep_through_cycle(Value::record_type(static_cast<SymbolAddress>(type)));
}

Value SymbolSpace::record_type_name(Value type) {
  return *word<Access::read>(offset_of(type) + cell_size);
}

std::uint32_t SymbolSpace::record_field_count(Value type) {
  return static_cast<std::uint32_t>(read_word(offset_of(type)) / cell_size - 1);
}

Value SymbolSpace::record_field_name(Value type, std::uint32_t index) {
  return *word<Access::read>(offset_of(type) + (std::uint64_t{2} + index) * cell_size);
}

Cell SymbolSpace::add_cell(Value value) {
  free_released_cells();
  return cells_.add(value);
}

void SymbolSpace::release_cell(Cell cell) { released_.push_back(cell); }

void SymbolSpace::free_released_cells() {
  // The order of destructors may follow addresses, and which cell is used next must not.
  std::ranges::sort(released_);
  for (; !released_.empty(); released_.pop_back()) cells_.free(released_.back());
}

void SymbolSpace::remember(Cell cell) {
  if (pager_.is_previewed()) return;
  memory::indivisibly([&] { remembered_.push_back(cell); });
  if (remembered_.size() >= max_remembered_cells) attention_.request(Attention::collection);
}

void SymbolSpace::pin(Value value) { add_to(parts_->pinned, value); }

Value SymbolSpace::keep_through_cycle(Value value) {
  if (parts_->kept_in_cycle && !pager_.is_previewed()) add_to(*parts_->kept_in_cycle, value);
  return value;
}

std::uint64_t SymbolSpace::unswept_bytes() const {
  return parts_->symbols.used_bytes() + parts_->record_types.used_bytes() - swept_bytes_;
}

void SymbolSpace::begin_cycle() {
  parts_->kept_in_cycle.emplace(spanned_bytes() / granule_size);
  for (const SymbolHolder* holder : holders_) {
    holder->list_symbols([this](Value value) { keep_through_cycle(value); });
  }
}

void SymbolSpace::abandon_cycle() { parts_->kept_in_cycle.reset(); }

void SymbolSpace::sweep(std::span<const std::uint64_t> marks) {
  MTVM_VERIFY(parts_->kept_in_cycle.has_value(), "a sweep of symbols follows `begin_cycle`");
  SparseBitmap& live = *parts_->kept_in_cycle;
  live.grow(spanned_bytes() / granule_size);
  for (const std::span<const std::uint64_t> words : {marks, {parts_->pinned.words()}}) {
    for (std::size_t index = 0; index < std::min(words.size(), live.words().size()); ++index) {
      // A word that is not written takes no memory.
      if (words[index] != 0) live.words()[index] |= words[index];
    }
  }
  parts_->record_types.sweep(live, [&](std::uint64_t address) {
    const Value type = Value::record_type(static_cast<SymbolAddress>(address));
    keep_through_cycle(record_type_name(type));
    for (std::uint32_t field = record_field_count(type); field-- > 0;) {
      keep_through_cycle(record_field_name(type, field));
    }
  });
  const std::uint64_t symbol_bytes = parts_->symbols.used_bytes();
  parts_->symbols.sweep(live);
  if (parts_->symbols.used_bytes() != symbol_bytes) sweep_table(live);
  swept_bytes_ = parts_->symbols.used_bytes() + parts_->record_types.used_bytes();
  parts_->kept_in_cycle.reset();
}

}  // namespace mtvm::vm

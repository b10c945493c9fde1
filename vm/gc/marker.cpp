#include "vm/gc/marker.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace mtvm::vm {
namespace {

// A long object is scanned this many cells at a time, which keeps the stack short.
constexpr std::uint64_t cells_per_scan = 128;

[[noreturn, gnu::cold]] void report_damage(const char* what, std::uint64_t where) {
  throw std::runtime_error(fmt::format("the heap is damaged: {} at {:#x}", what, where));
}

}  // namespace

HeapMarker::HeapMarker(memory::SnapshotPages& pages, MarkedSpan span,
                       std::span<std::uint64_t> bitmap)
    : pages_(pages),
      page_shift_(pages.page_shift()),
      page_mask_((std::uint64_t{1} << page_shift_) - 1),
      span_(span),
      marks_(bitmap) {
  if (span.begin > span.end || (span.begin | span.end) % granule_size != 0 ||
      Bits::words_for(span.granules()) > bitmap.size() || page_mask_ < granule_size - 1) {
    throw std::invalid_argument("the span to mark does not fit its bitmap");
  }
  forget_pages();
}

void HeapMarker::forget_pages() { known_pages_.fill({~std::uint64_t{0}, nullptr}); }

inline std::uint64_t HeapMarker::granule_at(std::uint64_t address) const {
  const std::uint64_t offset = address - span_.begin;
  if (offset >= span_.end - span_.begin || (address & cell_size) != 0) [[unlikely]] {
    report_damage("a pointer to no old object", address);
  }
  return offset / granule_size;
}

// Whether the cell is the first pointer to its object.
inline bool HeapMarker::reach(std::uint64_t cell) {
  if (!Value::from_bits(cell).is_pointer()) return false;
  const std::uint64_t granule = granule_at(cell);
  if (marks_.test(granule)) return false;
  marks_.set(granule);
  return true;
}

// Null if the page is another's.
inline const std::uint64_t* HeapMarker::find_cells(std::uint64_t address) {
  const std::uint64_t page = address >> page_shift_;
  const KnownPage& known = known_pages_[page % known_pages_.size()];
  const std::uint64_t* cells = known.page == page ? known.cells : find_page(page);
  return cells == nullptr ? nullptr : cells + (address & page_mask_) / cell_size;
}

const std::uint64_t* HeapMarker::find_page(std::uint64_t page) {
  const std::uint64_t* cells = nullptr;
  if (pages_.owns(page)) {
    cells = pages_.read(page);
    if (cells == nullptr) report_damage("an object on a missing page", page << page_shift_);
  }
  known_pages_[page % known_pages_.size()] = {page, cells};
  return cells;
}

void HeapMarker::add(std::span<const memory::MarkTask> tasks) {
  for (const memory::MarkTask& task : tasks) {
    if (task.detail == 0) {
      if (reach(task.address | 1)) stack_.push_back(task);
    } else if (task.address < span_.begin || task.address >= span_.end ||
               task.address % cell_size != 0 ||
               task.detail > (span_.end - task.address) / cell_size) {
      report_damage("cells outside the old generation", task.address);
    } else {
      stack_.push_back(task);
    }
  }
}

bool HeapMarker::run(std::size_t cells, std::vector<memory::MarkTask>& elsewhere) {
  for (std::size_t visited = 0; visited < cells && !stack_.empty();) {
    const memory::MarkTask task = stack_.back();
    stack_.pop_back();
    if (task.detail == 0) {
      visited += follow(task.address, cells - visited, elsewhere);
    } else if (const std::uint64_t* first = find_cells(task.address)) {
      visited += scan(task.address, first, task.detail);
    } else {
      elsewhere.push_back(task);
    }
  }
  return stack_.empty();
}

// Goes the way that the minor collection copied, cars first, so addresses mostly ascend. Returns
// how many cells it visited.
inline std::size_t HeapMarker::follow(std::uint64_t pointer, std::size_t cells,
                                      std::vector<memory::MarkTask>& elsewhere) {
  for (std::size_t visited = 2; visited < cells + 2; visited += 2) {
    const std::uint64_t* object = find_cells(pointer);
    if (object == nullptr) [[unlikely]] {
      elsewhere.push_back({pointer, 0});
      return visited;
    }
    const Value first = Value::from_bits(object[0]);
    if (first.has_tag(Tag::header)) {
      const std::uint64_t traced = mark_object(pointer, Header{first});
      return visited + scan((pointer & ~Value::tag_mask) + cell_size, object + 1, traced);
    }
    if ((pointer & Value::tag_mask) > static_cast<std::uint64_t>(Tag::pair)) [[unlikely]] {
      report_damage("an object with no header", pointer);
    }
    const std::uint64_t second = object[1];
    if (reach(first.bits())) {
      if (reach(second)) stack_.push_back({second, 0});
      pointer = first.bits();
    } else if (reach(second)) {
      pointer = second;
    } else {
      return visited;
    }
  }
  stack_.push_back({pointer, 0});
  return cells;
}

// Returns how many cells after the header hold values.
inline std::uint64_t HeapMarker::mark_object(std::uint64_t pointer, Header header) {
  const std::uint64_t granule = (pointer - span_.begin) / granule_size;
  if (header.kind() >= Kind::forwarded || Value::from_bits(pointer).is_pair()) [[unlikely]] {
    report_damage("a bad header", pointer);
  }
  const std::uint64_t granules = header.size_in_bytes() / granule_size;
  if (granules > span_.granules() - granule) [[unlikely]] {
    report_damage("an object that runs past the old generation", pointer);
  }
  marks_.set(granule + 1, granule + granules);
  return header.traced_cells();
}

// Scans some of the `count` cells, leaves a task for the rest, and returns how many it scanned.
inline std::uint64_t HeapMarker::scan(std::uint64_t address, const std::uint64_t* cells,
                                      std::uint64_t count) {
  const std::uint64_t in_page = (page_mask_ + 1 - (address & page_mask_)) / cell_size;
  const std::uint64_t now = std::min({count, in_page, cells_per_scan});
  if (now < count) stack_.push_back({address + now * cell_size, count - now});
  for (std::uint64_t index = now; index-- > 0;) {
    if (reach(cells[index])) stack_.push_back({cells[index], 0});
  }
  return now;
}

void HeapMarker::shed(std::size_t most, std::vector<memory::MarkTask>& elsewhere) {
  if (stack_.size() <= most) return;
  const auto kept = stack_.end() - static_cast<std::ptrdiff_t>(most / 2);
  elsewhere.insert(elsewhere.end(), stack_.begin(), kept);
  stack_.erase(stack_.begin(), kept);
}

}  // namespace mtvm::vm

#include "vm/gc/roots.h"

#include <algorithm>
#include <memory>

#include "memory/paged_memory.h"
#include "vm/gc/marking_rules.h"
#include "vm/machine.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {

using memory::PageId;

std::uint64_t RootPages::bytes() const {
  std::uint64_t pages = 0;
  for (const memory::PageRange& range : ranges) pages += range.count;
  return pages * space->page_size();
}

std::uint64_t RootPages::scan(
    const std::function<void(std::span<const memory::MarkTask>)>& take) const {
  const std::size_t page_size = space->page_size();
  const std::size_t batch_pages = std::max<std::size_t>(1, (std::size_t{128} << 10) / page_size);
  std::unique_ptr<std::byte[]> buffer;
  std::vector<memory::PageRead> reads;
  std::vector<memory::MarkTask> roots;
  std::uint64_t fetched = 0;

  const auto scan_page = [&](const std::byte* page) {
    roots.clear();
    marking_rules().find_roots(
        {reinterpret_cast<const std::uint64_t*>(page), page_size / cell_size}, roots);
    take(roots);
  };
  const auto fetch_and_scan = [&] {
    fetched += space->read_pages(reads);
    for (const memory::PageRead& read : reads) scan_page(read.to);
    reads.clear();
  };

  for_each_page([&](PageId page) {
    if (const std::byte* resident = space->peek(page)) {
      scan_page(resident);
      return;
    }
    if (!buffer) buffer = std::make_unique_for_overwrite<std::byte[]>(batch_pages * page_size);
    reads.push_back({page, &buffer[reads.size() * page_size]});
    if (reads.size() == batch_pages) fetch_and_scan();
  });
  if (!reads.empty()) fetch_and_scan();
  return fetched;
}

Roots find_root_pages(Machine& machine) {
  RootPages symbols{&machine.memory().space(memory::Space::symbol), {}};
  for (const SymbolAddress address : machine.symbols().cell_pages()) {
    const std::uint64_t page = static_cast<std::uint64_t>(address) >> symbols.space->page_shift();
    if (symbols.ranges.empty() ||
        number(symbols.ranges.back().first) + symbols.ranges.back().count != page) {
      symbols.ranges.push_back({PageId{page}, 0});
    }
    ++symbols.ranges.back().count;
  }
  return {std::move(symbols), RootPages{&machine.memory().space(memory::Space::stack),
                                        {{PageId{0}, machine.stack().page_count()}}}};
}

}  // namespace mtvm::vm

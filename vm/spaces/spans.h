#pragma once

// Loops over runs of elements in the heap, a page at a time. They check for Ctrl-C between pages.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "vm/spaces/heap.h"

namespace mtvm::vm {

template <class Element>
std::span<Element> heap_span(Heap& heap, HeapAddress address, std::uint64_t count) {
  if constexpr (std::is_const_v<Element>) {
    return heap.read_span<std::remove_const_t<Element>>(address, count);
  } else {
    return heap.write_span<Element>(address, count);
  }
}

// Calls `visit` with each page's span, for writing unless Element is const. It must not use the
// heap.
template <class Element, class Visit>
void for_each_span(Heap& heap, HeapAddress address, std::uint64_t count, Visit visit) {
  while (count != 0) {
    const std::span<Element> span = heap_span<Element>(heap, address, count);
    visit(span);
    address = address + span.size_bytes();
    count -= span.size();
    if (count != 0) heap.check_interrupt();
  }
}

// Walks two runs in step, while `visit(firsts, seconds)` returns true; it must not use the heap.
// The second run is for writing unless Second is const. Returns whether it reached the end.
template <class First, class Second, class Visit>
bool for_each_span_pair(Heap& heap, HeapAddress first, HeapAddress second, std::uint64_t count,
                        Visit visit) {
  constexpr auto access = std::is_const_v<Second> ? memory::Access::read : memory::Access::write;
  const memory::Pager& pager = heap.pager();
  std::array<First, 4096 / sizeof(First)> buffer;
  while (count != 0) {
    const auto second_address = static_cast<std::uint64_t>(second);
    const std::uint64_t room = pager.bytes_left_in_page(second_address) / sizeof(Second);
    std::span<const First> firsts =
        heap.read_span<First>(first, std::min({count, room, buffer.size()}));
    // A hit moves no frame. A miss may evict the first page, so that is copied out beforehand.
    if (pager.table<access>()[second_address >> pager.page_shift()] == 0) {
      firsts = {buffer.begin(), std::ranges::copy(firsts, buffer.begin()).out};
    }
    const std::span<Second> seconds = heap_span<Second>(heap, second, firsts.size());
    if (!visit(firsts, seconds)) return false;
    first = first + firsts.size_bytes();
    second = second + seconds.size_bytes();
    count -= firsts.size();
    if (count != 0) heap.check_interrupt();
  }
  return true;
}

// Writes `convert(element)` of each element at `from` to `to`. The runs must not overlap.
template <class From, class To, class Convert>
void transform_elements(Heap& heap, HeapAddress to, HeapAddress from, std::uint64_t count,
                        Convert convert) {
  for_each_span_pair<From, To>(heap, from, to, count, [&](auto sources, auto targets) {
    std::ranges::transform(sources, targets.begin(), convert);
    return true;
  });
}

inline constexpr std::uint64_t bytes_between_interrupts = std::uint64_t{1} << 20;

[[gnu::noinline]] inline void copy_in_blocks(Heap& heap, HeapAddress to, HeapAddress from,
                                             std::uint64_t bytes) {
  const bool backwards = from < to && to < from + bytes;
  for (std::uint64_t done = 0; done != bytes; heap.check_interrupt()) {
    const std::uint64_t size = std::min(bytes - done, bytes_between_interrupts);
    const std::uint64_t offset = backwards ? bytes - done - size : done;
    heap.copy_bytes(to + offset, from + offset, size);
    done += size;
  }
}

// Heap::copy_bytes, for all but the collector, which Ctrl-C must not stop. The runs may overlap.
template <class Element>
void copy_elements(Heap& heap, HeapAddress to, HeapAddress from, std::uint64_t count) {
  const std::uint64_t bytes = count * sizeof(Element);
  if (bytes > bytes_between_interrupts) return copy_in_blocks(heap, to, from, bytes);
  heap.copy_bytes(to, from, bytes);
}

template <class Element>
void fill_elements(Heap& heap, HeapAddress address, std::uint64_t count, Element fill) {
  for_each_span<Element>(heap, address, count,
                         [fill](auto span) { std::fill(span.begin(), span.end(), fill); });
}

}  // namespace mtvm::vm

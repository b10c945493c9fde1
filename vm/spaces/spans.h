#pragma once

// Loops over arrays in the heap, for primitives. Unlike a bare PageRuns, they check for Ctrl-C
// between pages.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "vm/spaces/heap.h"

namespace mtvm::vm {

// Calls `visit` with each page's span, for writing unless Element is const. It must not use the
// heap.
template <class Element, class Visit>
void for_each_span(Heap& heap, HeapAddress address, std::uint64_t count, Visit visit) {
  for (auto runs = heap.runs<Element>(address, count); runs.has_more();) {
    visit(runs.next());
    if (runs.has_more()) heap.check_interrupt();
  }
}

// Walks two arrays in step, while `visit(firsts, seconds)` returns true; it must not use the heap.
// The second array is for writing unless Second is const. Returns whether it reached the end.
template <class First, class Second, class Visit>
bool for_each_span_pair(Heap& heap, HeapAddress first, HeapAddress second, std::uint64_t count,
                        Visit visit) {
  auto first_runs = heap.runs<const First>(first, count);
  auto second_runs = heap.runs<Second>(second, count);
  constexpr memory::Access access = memory::PageRuns<Second>::access;
  std::array<First, 4096 / sizeof(First)> buffer;
  while (first_runs.has_more()) {
    const std::uint64_t size =
        std::min({first_runs.next_size(), second_runs.next_size(), buffer.size()});
    std::span<const First> firsts = first_runs.take(size);
    // A hit moves no frame. A miss may evict the first page, so that is copied out beforehand.
    if (memory::may_miss<access>(heap.pager(), second_runs.address())) {
      firsts = {buffer.begin(), std::ranges::copy(firsts, buffer.begin()).out};
    }
    if (!visit(firsts, second_runs.take(size))) return false;
    if (first_runs.has_more()) heap.check_interrupt();
  }
  return true;
}

// Writes `convert(element)` of each element at `from` to `to`. The arrays must not overlap.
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

// Heap::copy_bytes, except that Ctrl-C can stop a long copy. The arrays may overlap.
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

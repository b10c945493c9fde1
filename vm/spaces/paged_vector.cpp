#include "vm/spaces/paged_vector.h"

#include <algorithm>
#include <cstring>

#include "memory/options.h"
#include "memory/page_runs.h"
#include "vm/spaces/symbol_space.h"

namespace mtvm::vm {
namespace {

// Whole pages of any size.
constexpr std::uint64_t segment_bytes = memory::max_page_size;

}  // namespace

// Calls `local(offset, part)` for what lies in ordinary memory, and `paged(address, part)` for what
// lies in each segment.
template <class Byte, class Local, class Paged>
void PagedBytes::for_each_part(std::uint64_t offset, std::span<Byte> bytes, Local local,
                               Paged paged) const {
  while (!bytes.empty()) {
    std::uint64_t size = bytes.size();
    if (offset < local_bytes_) {
      size = std::min(size, local_bytes_ - offset);
      local(offset, bytes.first(size));
    } else {
      const SymbolAddress segment = segments_[(offset - local_bytes_) / segment_bytes];
      const std::uint64_t within = (offset - local_bytes_) % segment_bytes;
      size = std::min(size, segment_bytes - within);
      paged(static_cast<std::uint64_t>(segment) + within, bytes.first(size));
    }
    offset += size;
    bytes = bytes.subspan(size);
  }
}

void PagedBytes::grow(std::uint64_t size) {
  if (size <= size_) return;
  if (local_.size() < std::min(size, local_bytes_)) local_.resize(std::min(2 * size, local_bytes_));
  while (local_bytes_ + segments_.size() * segment_bytes < size) {
    segments_.push_back(symbols_.take_pages(segment_bytes));
  }
  size_ = size;
}

void PagedBytes::append(std::span<const std::byte> bytes) {
  grow(size_ + bytes.size());
  write(size_ - bytes.size(), bytes);
}

void PagedBytes::read_parts(std::uint64_t offset, std::span<std::byte> to) const {
  for_each_part(
      offset, to,
      [&](std::uint64_t at, auto part) { std::memcpy(part.data(), &local_[at], part.size()); },
      [&](std::uint64_t address, auto part) { symbols_.read_bytes(address, part); });
}

void PagedBytes::write_parts(std::uint64_t offset, std::span<const std::byte> from) {
  for_each_part(
      offset, from,
      [&](std::uint64_t at, auto part) { std::memcpy(&local_[at], part.data(), part.size()); },
      [&](std::uint64_t address, auto part) { write_runs(symbols_.pager(), address, part); });
}

}  // namespace mtvm::vm

#include "mtvm/pager.h"

#include <fmt/core.h>

#include <cstring>

#include "embed/paging.h"
#include "memory/page_runs.h"
#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"

namespace mtvm {
namespace {

// A PagedMemory always has four spaces. The pager keeps its bytes in the heap space, and the other
// three stay empty.
memory::MemoryOptions only_heap(const SpaceOptions& space, const RemoteOptions& remote) {
  memory::MemoryOptions options{.observed = true};
  for (const memory::Space unused : memory::all_spaces) {
    if (unused != memory::Space::heap) options[unused].frames = memory::min_frames;
  }
  embed::apply(space, options[memory::Space::heap]);
  embed::apply(remote, options.remote);
  return options;
}

}  // namespace

struct Pager::State {
  State(std::uint64_t bytes, const memory::MemoryOptions& options)
      : size(bytes), memory(options, {bytes, 1, 1, 1}), space(memory.space(memory::Space::heap)) {}

  void check_range(std::uint64_t address, std::uint64_t bytes) const {
    if (address > size || bytes > size - address) {
      throw std::out_of_range(
          fmt::format("{} bytes at {} pass the end of a pager of {}", bytes, address, size));
    }
  }

  // Calls `visit(place, part, is_blank)` with each page's part of `bytes`. A blank page was never
  // written, and its frame may still hold another page's bytes.
  template <memory::Access access, class Byte, class Visit>
  void for_each_part(std::uint64_t address, std::span<Byte> bytes, Visit visit) {
    check_range(address, bytes.size());
    embed::with_public_store_errors([&] {
      using Place = std::conditional_t<access == memory::Access::read, const std::byte, std::byte>;
      for (memory::PageRuns<Place> runs(space, address, bytes.size()); runs.has_more();) {
        const std::uint64_t start = runs.address();
        const bool is_blank = !space.has_contents(memory::PageId{start >> space.page_shift()});
        const std::span<Place> run = runs.next();
        if constexpr (access == memory::Access::write) {
          if (is_blank) std::memset(run.data() - start % space.page_size(), 0, space.page_size());
        }
        visit(run.data(), bytes.subspan(start - address, run.size()), is_blank);
      }
    });
  }

  std::uint64_t size;
  memory::PagedMemory memory;
  memory::PagedSpace& space;
};

Pager::Pager(std::uint64_t size, const SpaceOptions& space, const RemoteOptions& remote) {
  if (size == 0 || size > max_size) {
    throw std::invalid_argument(
        fmt::format("a pager holds from 1 to {} bytes, not {}", max_size, size));
  }
  state_ = embed::with_public_store_errors(
      [&] { return std::make_unique<State>(size, only_heap(space, remote)); });
}

Pager::Pager(Pager&&) noexcept = default;
Pager& Pager::operator=(Pager&&) noexcept = default;
Pager::~Pager() = default;

void Pager::read(std::uint64_t address, std::span<std::byte> to) {
  state_->for_each_part<memory::Access::read>(
      address, to, [](const std::byte* place, std::span<std::byte> part, bool is_blank) {
        if (is_blank) {
          std::memset(part.data(), 0, part.size());
        } else {
          std::memcpy(part.data(), place, part.size());
        }
      });
}

void Pager::write(std::uint64_t address, std::span<const std::byte> from) {
  state_->for_each_part<memory::Access::write>(
      address, from, [](std::byte* place, std::span<const std::byte> part, bool /*is_blank*/) {
        std::memcpy(place, part.data(), part.size());
      });
}

void Pager::discard(std::uint64_t address, std::uint64_t size) {
  state_->check_range(address, size);
  embed::with_public_store_errors([&] { state_->space.drop(address, address + size); });
}

Counters Pager::counters() const { return embed::counters_of(state_->space); }

}  // namespace mtvm

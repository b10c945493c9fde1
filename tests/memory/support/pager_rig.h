#pragma once

// What the tests of spaces and of their backing share.

#include <catch2/catch.hpp>
#include <cstring>
#include <map>
#include <random>

#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"
#include "tests/memory/support/watched_store.h"

namespace mtvm::memory {

using testing::StoreWatch;

constexpr std::uint64_t small_page = 256;

inline MemoryOptions small_pages(std::uint64_t frames, const std::string& policy = "fifo") {
  MemoryOptions options;
  options.observed = true;
  for (SpaceOptions& space : options.spaces) {
    space = {.policy = policy, .frames = frames, .page_size = small_page, .store = "memory"};
  }
  return options;
}

inline MemoryOptions watching(MemoryOptions options, StoreWatch& watch) {
  options[Space::heap].custom_store = [&watch](const StoreOptions& store) {
    return std::make_unique<testing::WatchedStore>(watch, store.page_size);
  };
  return options;
}

// Keeps one word in each page, and knows what it should be.
class Rig {
 public:
  explicit Rig(const MemoryOptions& options)
      : memory(options, {std::uint64_t{1} << 32, 1U << 30, 1U << 30, 1U << 30}) {}

  void write(std::uint64_t page, Space which = Space::heap) {
    std::memcpy(word<Access::write>(page, which), &++stamp_, sizeof stamp_);
    expected[{which, page}] = stamp_;
  }
  void read(std::uint64_t page, Space which = Space::heap) {
    const std::byte* found = word<Access::read>(page, which);
    const auto known = expected.find({which, page});
    if (known != expected.end() && std::memcmp(found, &known->second, sizeof stamp_) != 0) {
      FAIL("page " << page << " of the " << name_of(which) << " came back wrong");
    }
  }
  void forget(std::uint64_t page, std::uint64_t count, bool drop) {
    (heap().*(drop ? &Pager::drop : &Pager::forget))(page * small_page,
                                                     (page + count) * small_page);
    expected.erase(expected.lower_bound({Space::heap, page}),
                   expected.lower_bound({Space::heap, page + count}));
  }
  void write_run(std::uint64_t count, Space which = Space::heap) {
    for (std::uint64_t page = 0; page < count; ++page) write(page, which);
  }
  void read_everything() {
    for (const auto& [place, stamp] : expected) read(place.second, place.first);
  }
  PagedSpace& heap() { return memory.space(Space::heap); }

  PagedMemory memory;
  std::map<std::pair<Space, std::uint64_t>, std::uint64_t> expected;

 private:
  template <Access access>
  std::byte* word(std::uint64_t page, Space which) {
    Pager& pager = memory.pager(which);
    return pager.translate<access>(page * pager.page_size());
  }

  std::uint64_t stamp_ = 0;
};

enum class Move : std::uint8_t { read, write, forget, drop };
struct WalkStep {
  Move move;
  std::uint64_t page;
};

// Repeats, runs in both directions and jumps, over two clusters of pages far apart.
inline std::vector<WalkStep> random_walk(unsigned seed, std::size_t length, std::uint64_t pages) {
  std::mt19937 random(seed);
  std::vector<WalkStep> steps;
  std::uint64_t place = 0;
  std::uint64_t direction = 1;
  while (steps.size() < length) {
    const unsigned choice = random() % 16;
    direction = choice == 0 ? pages - direction : direction;
    place = (choice < 4 ? random() : choice < 8 ? place : place + direction) % pages;
    const unsigned kind = random() % 40;
    steps.push_back({kind == 0   ? Move::forget
                     : kind == 1 ? Move::drop
                     : kind < 16 ? Move::write
                                 : Move::read,
                     place < pages / 2 ? place : place + 10'000'000});
  }
  return steps;
}

inline void take_step(Rig& rig, const WalkStep& step) {
  switch (step.move) {
    case Move::read: rig.read(step.page); break;
    case Move::write: rig.write(step.page); break;
    default: rig.forget(step.page, 2, step.move == Move::drop);
  }
}

}  // namespace mtvm::memory

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include "memory/page_hash.h"
#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"
#include "tests/memory/watched_store.h"

namespace mtvm::memory {
namespace {

using testing::StoreWatch;

constexpr std::uint64_t small_page = 256;
constexpr std::uint64_t one_mebibyte = std::uint64_t{1} << 20;

MemoryOptions small_pages(std::uint64_t frames, const std::string& policy = "fifo") {
  MemoryOptions options;
  options.observed = true;
  for (SpaceOptions& space : options.spaces) {
    space = {.policy = policy, .frames = frames, .page_size = small_page, .store = "memory"};
  }
  return options;
}

MemoryOptions watching(MemoryOptions options, StoreWatch& watch) {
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
    for (std::uint64_t page = 0; page < count; ++page) {
      write(page, which);
    }
  }
  void read_everything() {
    for (const auto& [place, stamp] : expected) {
      read(place.second, place.first);
    }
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
std::vector<WalkStep> random_walk(unsigned seed, std::size_t length, std::uint64_t pages) {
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

void take_step(Rig& rig, const WalkStep& step) {
  switch (step.move) {
    case Move::read: rig.read(step.page); break;
    case Move::write: rig.write(step.page); break;
    default: rig.forget(step.page, 2, step.move == Move::drop);
  }
}

using Counts = std::array<std::uint64_t, 5>;

Counts counts_of(const Counters& counters) {
  return {counters.references, counters.faults, counters.evictions, counters.reads,
          counters.writes};
}

// Demand paging as a textbook has it: the policy hears every reference, and nothing is staged.
Counts textbook_counts(const std::vector<WalkStep>& steps, const std::string& name,
                       std::size_t frames) {
  const auto policy = policies::find_policy(name).make(frames);
  std::vector<std::uint64_t> resident;
  std::set<std::uint64_t> dirty;
  std::set<std::uint64_t> stored;
  std::optional<std::uint64_t> last;
  Counters counters;
  for (const auto [move, page] : steps) {
    if (move == Move::forget || move == Move::drop) {
      for (const std::uint64_t dead : {page, page + 1}) {
        dirty.erase(dead);
        stored.erase(dead);
      }
      continue;
    }
    if (std::exchange(last, page) != page) {
      ++counters.references;
      auto frame = static_cast<FrameId>(std::ranges::find(resident, page) - resident.begin());
      if (number(frame) < resident.size()) {
        policy->hit(frame);
      } else {
        ++counters.faults;
        counters.reads += stored.count(page);
        if (resident.size() == frames) {
          ++counters.evictions;
          frame = policy->evict(PageId{page});
          const std::uint64_t victim = std::exchange(resident[number(frame)], page);
          if (dirty.erase(victim) != 0) {
            ++counters.writes;
            stored.insert(victim);
          }
        } else {
          resident.push_back(page);
        }
        policy->admit(PageId{page}, frame);
      }
    }
    if (move == Move::write) {
      dirty.insert(page);
    }
  }
  return counts_of(counters);
}

struct EventLog : PageListener {
  void preloaded(Space /*space*/, PageRange pages) override { add("preloaded", pages.first); }
  void referenced(Space /*space*/, PageId page, Access access, Actor actor) override {
    add(actor == Actor::collector ? "collector" : access == Access::read ? "read" : "write", page);
  }
  void written(Space /*space*/, PageId page, Actor /*actor*/) override { add("written", page); }
  void forgotten(Space /*space*/, PageRange pages) override { add("forgotten", pages.first); }
  void faulted(Space /*space*/, PageId /*page*/, Actor /*actor*/) override { ++faults; }
  void add(const char* event, PageId page) { text += event + std::to_string(number(page)) + ' '; }

  std::string text;
  std::uint64_t faults = 0;
};

[[maybe_unused]] std::uint64_t resident_set_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::uint64_t>(getpagesize());
}

TEST_CASE("every policy and store gives the textbook's counts and the pages' contents") {
  const std::size_t frames = GENERATE(2, 5, 48);
  const auto steps = random_walk(static_cast<unsigned>(frames), 3000, 3 * frames + 30);
  for (const policies::PolicyKind& kind : policies::online_policies()) {
    const Counts expected = textbook_counts(steps, kind.name, frames);
    for (const std::string variant : {"memory", "file", "slow", "listening"}) {
      CAPTURE(frames, kind.name, variant);
      StoreWatch watch;
      EventLog log;
      MemoryOptions options = small_pages(frames, kind.name);
      options[Space::heap].store = variant == "file" ? "file" : "memory";
      Rig rig(variant == "slow" ? watching(options, watch) : options);
      if (variant == "listening") {
        rig.memory.add_listener(log);
        rig.memory.start_counting();
      }
      std::ranges::for_each(steps, [&](const WalkStep& step) { take_step(rig, step); });
      CHECK(counts_of(rig.heap().counters()) == expected);
      rig.read_everything();
    }
  }
}

TEST_CASE("a local store does the requests for a page in order, however many are under way") {
  constexpr std::size_t page_size = 16384;
  constexpr std::uint64_t page_count = 200;
  struct Request {
    std::vector<std::byte> buffer;
    std::vector<std::byte> expected;
    Ticket ticket = 0;
  };
  std::vector<Request> requests(600);
  const auto store = open_store(
      {.address = GENERATE("file", "memory"), .page_size = page_size, .page_count = page_count});
  std::map<std::uint64_t, std::byte> model;
  std::mt19937 random(7);
  for (Request& request : requests) {
    const std::uint64_t count = 1 + random() % 6;
    const std::uint64_t first = random() % (page_count - count);
    const auto choice = random() % 8;
    if (choice == 0) {
      store->drop({PageId{first}, count}, 0);
      model.erase(model.lower_bound(first), model.lower_bound(first + count));
      continue;
    }
    const auto filling = static_cast<std::byte>(random());
    request.buffer.assign(count * page_size, filling);
    request.expected = request.buffer;
    std::vector<PageWrite> writes;
    std::vector<PageRead> reads;
    for (std::uint64_t index = count; index-- != 0;) {
      const std::uint64_t page = first + index;
      if (choice < 4) {
        model[page] = filling;
        writes.push_back({PageId{page}, &request.buffer[index * page_size]});
      } else if (model.contains(page)) {
        std::fill_n(&request.expected[index * page_size], page_size, model[page]);
        reads.push_back({PageId{page}, &request.buffer[index * page_size]});
      }
    }
    request.ticket = choice < 4 ? store->write(writes, 0) : store->read(reads);
  }
  CHECK(std::ranges::count_if(requests, [&](const Request& request) {
          store->wait(request.ticket);
          return !store->done(request.ticket) || request.buffer != request.expected;
        }) == 0);
}

TEST_CASE("a listener hears the same whatever the frames and policy") {
  const std::string policy = GENERATE("fifo", "clock", "dll-lru");
  EventLog log;
  Rig rig(small_pages(GENERATE(2, 100), policy));
  rig.memory.add_listener(log);
  rig.write(7);
  rig.memory.start_counting();
  rig.read(1);
  rig.write(1);
  rig.write(1);
  rig.write(2);
  rig.read(2);
  rig.read(1);
  rig.write(1);
  rig.forget(1, 1, false);
  rig.write(1);
  {
    const PagedMemory::CollectorScope scope(rig.memory);
    rig.read(7);
  }
  CHECK(log.text ==
        "preloaded7 read1 written1 write2 read1 written1 forgotten1 written1 collector7 ");
  CHECK(log.faults == 3);
}

TEST_CASE("counting starts cold, and a small program never reaches the store") {
  StoreWatch watch;
  Rig rig(watching({}, watch));
  rig.write_run(50);
  rig.memory.start_counting();
  CHECK(rig.heap().resident_count() == 0);
  rig.read_everything();
  CHECK(rig.heap().counters().faults == 50);
  CHECK(rig.heap().counters().reads == 50);
  CHECK(watch.read_requests + watch.write_requests == 0);
}

TEST_CASE("policy and frames change live") {
  Rig rig(small_pages(4, "dll-lru"));
  const auto order = [&] {
    std::string text;
    for (const ResidentPage& each : rig.heap().resident_pages()) {
      text += std::to_string(number(each.page)) + (each.dirty ? "* " : " ");
    }
    return text;
  };
  rig.write_run(3);
  rig.read(9);
  rig.read(1);
  CHECK(order() == "0* 2* 9 1* ");
  rig.heap().set_policy(policies::find_policy("fifo"));
  rig.read(0);
  CHECK(order() == "0* 2* 9 1* ");
  rig.memory.set_frames(Space::heap, 2);
  CHECK(order() == "9 1* ");
  CHECK_THROWS_AS(rig.memory.set_frames(Space::heap, 1), OptionError);

  std::mt19937 random(1);
  for (const WalkStep& step : random_walk(2, 6000, 120)) {
    take_step(rig, step);
    if (random() % 50 == 0) {
      const auto& kinds = policies::online_policies();
      rig.heap().set_policy(kinds[random() % kinds.size()]);
    } else if (random() % 50 == 0) {
      rig.memory.set_frames(Space::heap, 2 + random() % 60);
      REQUIRE(rig.heap().resident_count() <= rig.heap().frames());
    }
  }
  rig.read_everything();
}

TEST_CASE("a damaged or stale page stops the run") {
  StoreWatch watch;
  Rig rig(watching(small_pages(2), watch));
  rig.write_run(100);
  rig.write_run(100);
  (GENERATE(true, false) ? watch.damages : watch.returns_stale) = true;
  CHECK_THROWS_WITH(rig.read(30), Catch::Contains("heap store") && Catch::Contains("page 30"));
  std::array<std::byte, small_page> buffer{};
  const std::array request{PageRead{PageId{50}, buffer.data()}};
  CHECK_THROWS_AS(rig.heap().read_pages(request), StoreError);
}

TEST_CASE("a store that throws leaves the pager consistent") {
  const auto steps = random_walk(3, 1500, 60);
  StoreWatch watch;
  Rig rig(watching(small_pages(6, GENERATE("fifo", "dll-lru", "arc")), watch));
  std::mt19937 random(4);
  int failures = 0;
  for (const WalkStep& step : steps) {
    watch.calls_before_failure = random() % 3;
    try {
      take_step(rig, step);
    } catch (const StoreError&) {
      ++failures;
      watch.calls_before_failure.reset();
      take_step(rig, step);
    }
    REQUIRE(rig.heap().resident_pages().size() == rig.heap().resident_count());
  }
  watch.calls_before_failure.reset();
  rig.read_everything();
  CHECK(failures > 100);
}

TEST_CASE("the store gets a snapshot as it was, while the program writes on") {
  const unsigned seed = GENERATE(range(0U, 6U));
  StoreWatch watch;
  Rig rig(watching(small_pages(seed % 2 == 0 ? 3 : 40), watch));
  for (unsigned round = 0; round < 8; ++round) {
    const auto steps = random_walk(100 * seed + round, 600, 90);
    std::ranges::for_each(std::span(steps).first(300), [&](auto& step) { take_step(rig, step); });
    const auto snapshot = rig.expected;
    const Epoch epoch = rig.heap().begin_snapshot();
    for (std::size_t index = 300; index < steps.size(); ++index) {
      take_step(rig, steps[index]);
      if (index % 40 == 0) {
        rig.heap().flush_snapshot(2);
      } else if (index == 333) {
        rig.memory.set_frames(Space::heap, 2 + (7 * round + seed) % 50);
      }
    }
    while (!rig.heap().flush_snapshot(5)) {
    }
    for (const auto& [place, stamp] : snapshot) {
      const StoreWatch::Contents kept = watch.as_of(place.second, epoch);
      REQUIRE(kept.size() == small_page);
      REQUIRE(std::memcmp(kept.data(), &stamp, sizeof stamp) == 0);
      REQUIRE(rig.heap().snapshot_hash(PageId{place.second}) == hash_page(kept.data(), small_page));
    }
    rig.heap().end_snapshot();
  }
  rig.read_everything();
}

TEST_CASE("snapshots and the collector's reads change no count") {
  const auto steps = random_walk(5, 2000, 60);
  Rig rig(small_pages(10));
  std::array<std::byte, small_page> buffer{};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    take_step(rig, steps[index]);
    if (index % 100 == 0) {
      rig.heap().begin_snapshot();
    } else if (index % 100 == 20) {
      rig.heap().flush_snapshot(index % 3 == 0 ? 1 : 100);
      rig.heap().end_snapshot();
      for (const auto& [place, stamp] : rig.expected) {
        rig.heap().read_pages(std::array{PageRead{PageId{place.second}, buffer.data()}});
        REQUIRE(std::memcmp(buffer.data(), &stamp, sizeof stamp) == 0);
      }
    }
  }
  CHECK(counts_of(rig.heap().counters()) == textbook_counts(steps, "fifo", 10));
}

TEST_CASE("writes leave in batches, and runs are read ahead") {
  constexpr std::uint64_t pages = 24'000;
  StoreWatch watch;
  Rig rig(watching(small_pages(2048), watch));
  rig.write_run(pages);
  CHECK(watch.pages_written >= 32 * watch.write_requests);
  rig.memory.start_counting();

  SECTION("ascending") { rig.read_everything(); }
  SECTION("descending") {
    for (std::uint64_t page = pages; page-- != 0;) {
      rig.read(page);
    }
  }
  SECTION("six at once, both ways and at two speeds") {
    constexpr std::uint64_t part = pages / 6;
    for (std::uint64_t step = 0; step < part; ++step) {
      for (std::uint64_t run = 0; run < 6; ++run) {
        const std::uint64_t offset = run < 4 ? step : step / 3;
        rig.read(run * part + (run % 2 == 0 ? offset : part - 1 - offset));
      }
    }
  }
  SECTION("with a stride") {
    for (std::uint64_t page = 0; page < pages; page += 5) {
      rig.read(page);
    }
  }
  const std::uint64_t reads = rig.heap().counters().reads;
  CHECK(watch.demand_reads < reads / 100);
  CHECK(watch.read_requests < reads / 16);
  CHECK(watch.pages_read < reads + reads / 10);
}

TEST_CASE("a run is read ahead afresh when the pages that it expected to find have left") {
  StoreWatch watch;
  Rig rig(watching(small_pages(2048), watch));
  rig.write_run(12'000);
  const auto walk = [&](std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t page = first; page < end; ++page) {
      rig.read(page);
    }
  };
  walk(1000, 1500);
  walk(0, 1000);
  walk(5000, 8000);
  rig.heap().read_counters() = {};
  walk(1000, 1500);
  CHECK(rig.heap().read_counters().on_demand <= 2);
}

TEST_CASE("random access reads little that it does not need") {
  StoreWatch watch;
  Rig rig(watching(small_pages(512), watch));
  rig.write_run(20'000);
  std::mt19937 random(6);
  for (int count = 0; count < 5000; ++count) {
    rig.read(random() % 20'000);
  }
  CHECK(watch.pages_read < rig.heap().counters().reads * 11 / 10);
}

TEST_CASE("the budget moves frames to the space that needs them") {
  MemoryOptions options;
  options.budget = 4 * one_mebibyte;
  options.budget_is_explicit = true;
  options[Space::symbol].frames = 16;
  const std::string policy = GENERATE("fifo", "stack-lru", "dll-lru", "mru", "clock", "lirs");
  options[Space::heap].policy = options[Space::stack].policy = policy;
  Rig rig(options);
  const auto bytes = [&](Space which) { return rig.memory.space(which).resident_count() * 4096; };
  const auto work_in = [&](Space busy, Space idle) {
    for (std::uint64_t count = 0; count < 6000; ++count) {
      rig.write(count % 2000, busy);
      rig.read(0, idle);
      if (bytes(Space::heap) + bytes(Space::stack) > options.budget) {
        FAIL("over budget");
      }
    }
    CHECK(bytes(busy) > options.budget * 3 / 4);
  };
  work_in(Space::stack, Space::heap);
  work_in(Space::heap, Space::stack);
  work_in(Space::stack, Space::heap);
  CHECK(rig.memory.space(Space::symbol).frames() == 16);
  rig.read_everything();
}

TEST_CASE("a space loses no frame while another is being used") {
  MemoryOptions options;
  options.budget = one_mebibyte;
  Rig rig(options);
  rig.write_run(1000, Space::stack);
  const auto* word = rig.memory.pager(Space::stack).translate<Access::read>(999 * 4096);
  rig.write_run(5000);
  CHECK(std::memcmp(word, &rig.expected.at({Space::stack, 999}), 8) == 0);
  CHECK(rig.memory.space(Space::stack).peek(PageId{999}) == word);
}

#ifndef MTVM_SANITIZED  // Sanitizers keep their records of returned memory.
TEST_CASE("shrinking returns memory to the system") {
  MemoryOptions options;
  options[Space::heap].page_size = GENERATE(256, 4096);
  Rig rig(options);
  for (std::uint64_t address = 0; address < 24 * one_mebibyte; address += 256) {
    *rig.heap().translate<Access::write>(address) = std::byte{1};
  }
  const std::uint64_t before = resident_set_bytes();
  rig.heap().forget(0, 24 * one_mebibyte);
  rig.memory.set_frames(Space::heap, 16);
  CHECK(resident_set_bytes() + 20 * one_mebibyte < before);
}
#endif

}  // namespace
}  // namespace mtvm::memory

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>

#include "tests/memory/support/pager_rig.h"

namespace mtvm::memory {
namespace {

constexpr std::uint64_t one_mebibyte = std::uint64_t{1} << 20;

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
      if (bytes(Space::heap) + bytes(Space::stack) > options.budget) FAIL("over budget");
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
std::uint64_t resident_set_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::uint64_t>(getpagesize());
}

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

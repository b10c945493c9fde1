#include <catch2/catch.hpp>
#include <cstring>
#include <random>

#include "tests/memory/trace/entries.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::memory::trace {
namespace {

using Catch::Contains;

// No page follows itself, and steps have every length.
Entries wandering_entries(std::size_t count, unsigned page_bits, bool with_writes) {
  std::mt19937_64 random(count);
  Entries entries{{0}};
  while (entries.size() < count) {
    const std::uint64_t page = random() >> (64 - page_bits) >> (random() % page_bits);
    if (page != entries.back().page) {
      entries.push_back({page, with_writes && random() % 3 == 0 ? Action::write : Action::read});
    }
  }
  return entries;
}

TEST_CASE("every trace format reads back what it wrote, plain and compressed") {
  const testing::TemporaryDirectory directory;
  const std::string format = GENERATE("mtvm", "pages", "csv", "oracle-general", "din", "lackey");
  const std::string ending = GENERATE("", ".zst");
  const bool addresses = format == "din" || format == "lackey";
  const bool with_writes = format != "pages" && format != "oracle-general";
  const Entries entries =
      wandering_entries(format == "mtvm" ? 300'000 : 50'000, addresses ? 51 : 64, with_writes);
  const std::string path = directory.path("trace." + format + ending);
  write_trace(path, format, with_writes ? Detail::accesses : Detail::pages, entries);
  INFO(path);
  CHECK((entries_of(std::make_unique<Input>(path)) == entries));
}

TEST_CASE("oracle-general records name their next access, and those of size 0 are skipped") {
  const testing::TemporaryDirectory directory;
  Entries entries(40'000, {7});
  entries.front().page = entries.back().page = 5;
  write_trace(directory.path("trace"), "oracle-general", Detail::pages, entries);
  std::string bytes = directory.read("trace");
  const auto next_access = [&](std::size_t record) {
    std::int64_t next = 0;
    std::memcpy(&next, &bytes[24 * record + 16], sizeof next);
    return next;
  };
  CHECK(next_access(0) == 40'000);
  CHECK(next_access(1) == 3);
  CHECK(next_access(39'998) == -1);

  bytes.resize(3 * 24);
  bytes[24 + 12] = 0;
  CHECK(pages_of(bytes, {.format = "oracle-general"}) == Numbers{5, 7});
  bytes.pop_back();
  CHECK_THROWS_WITH(pages_of(bytes, {.format = "oracle-general"}), Contains("truncated"));
}

TEST_CASE("an mtvm trace with any byte changed, lost or added is refused") {
  const testing::TemporaryDirectory directory;
  write_trace(directory.path("trace"), "mtvm", Detail::accesses, wandering_entries(40, 20, true));
  const std::string whole = directory.read("trace");
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string changed = whole;
    changed[place] ^= 4;
    CHECK_THROWS_AS(entries_of(changed), TraceError);
    CHECK_THROWS_AS(entries_of(whole.substr(0, place)), TraceError);
  }
  CHECK_THROWS_WITH(entries_of(whole + whole), Contains("damaged"));
  std::string newer = whole;
  newer[8] = 2;
  CHECK_THROWS_WITH(entries_of(newer), Contains("version 2"));
}

TEST_CASE("a truncated zstd file is refused") {
  const testing::TemporaryDirectory directory;
  write_trace(directory.path("trace.zst"), "pages", Detail::pages, wandering_entries(99, 9, false));
  const std::string whole = directory.read("trace.zst");
  const std::string path = directory.write("cut", whole.substr(0, whole.size() - 1));
  CHECK_THROWS_WITH(entries_of(std::make_unique<Input>(path)), Contains("truncated"));
}

}  // namespace
}  // namespace mtvm::memory::trace

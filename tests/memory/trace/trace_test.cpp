#include <catch2/catch.hpp>
#include <cstring>
#include <random>

#include "memory/trace/formats/formats.h"
#include "memory/trace/replay/replay.h"
#include "tests/support/process.h"

namespace mtvm::memory::trace {
namespace {

using Numbers = std::vector<std::uint64_t>;
using Catch::Contains;

struct Entry {
  std::uint64_t page;
  Action action = Action::read;
  bool by_collector = false;

  friend bool operator==(const Entry&, const Entry&) = default;
};
using Entries = std::vector<Entry>;

Entries entries_of(std::unique_ptr<Input> input, const ReadOptions& options = {}) {
  Entries entries;
  for_each_event(*open_trace(std::move(input), options), [&](PageId page, Event event) {
    entries.push_back({number(page), event.action, event.by_collector});
  });
  return entries;
}

Entries entries_of(const std::string& text, const ReadOptions& options = {}) {
  return entries_of(std::make_unique<Input>("sample", text), options);
}

Numbers pages_of(const std::string& text, const ReadOptions& options = {}) {
  Numbers pages;
  for (const Entry& entry : entries_of(text, options)) {
    pages.push_back(entry.page);
  }
  return pages;
}

void write_trace(const std::string& path, std::string_view format, Detail detail,
                 const Entries& entries) {
  Output output(path);
  const std::unique_ptr<Writer> writer = find_format(format).create(output, {{.detail = detail}});
  for (const Entry& entry : entries) {
    writer->write(0, PageId{entry.page}, {entry.action, entry.by_collector});
  }
  writer->finish();
  output.commit();
}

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

TEST_CASE("text traces read alike however they were saved") {
  const std::string text =
      GENERATE("7\n0\n0\n17\n", "7\r\n0\r\n0\r\n17", "7\r0\r0\r17\r",
               "\xEF\xBB\xBF"
               "7\n\n 0 \n00\n\n17\n\n",
               "page\n7\n0\n0\n17\n", "My page trace\n\nPage number\n7\n0\n0\n17\n",
               "7, 0, 0, 17\n", "7.0;0;0;17.0", "7 0\t0  17", "# a comment\n0x7\n0X0\n0\n0x11\n",
               "\"7\",\n\"0\",\n,\n0,\n17,\n", "time,page\n1,7\n2,0\n3,0\n4,17\n",
               "Title;\n;\nPage;Time\r\n7;1,5\r\n0;2\r\n;\r\n0;3\r\n17;4",
               "note\tobj_id\n\"a,b\"\t7\nx\t0\ny\t0\nz\t\"17\"\n",
               "time  page\n1  7\n2  0\n3  0\n4 17\n", ",page\n0,7\n1,0\n2,0\n3,17\n");
  INFO(text);
  CHECK(pages_of(text) == Numbers{7, 0, 0, 17});
}

TEST_CASE("options settle what a text trace leaves open") {
  CHECK(pages_of("1 2\n3 4\n", {.format = "pages"}) == Numbers{1, 2, 3, 4});
  CHECK(pages_of("1 2\n3 4\n", {.column = "2"}) == Numbers{2, 4});
  CHECK(pages_of("a,Sector No\n1,2\n3,4\n", {.column = "sector_no"}) == Numbers{2, 4});
  CHECK(pages_of("ff\n10\n", {.hexadecimal = true}) == Numbers{255, 16});
  CHECK(pages_of("0\n255\n256\n", {.page_size = 256}) == Numbers{0, 1});
  CHECK(pages_of("Pages\ntime page\n1 7\n") == Numbers{7});
  CHECK(pages_of("address\n4095\n4096\n") == Numbers{0, 1});
}

TEST_CASE("a doubtful text trace gets a message that names the line") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"1\n2\nx\n", "line 3: 'x'"},
      {"1\n\n-2\n", "line 3: '-2'"},
      {"1\n#N/A\n", "line 2: '#N/A'"},
      {"NaN\n1\n", "line 1: 'NaN'"},
      {"page\nn/a\n1\n", "line 2: 'n/a'"},
      {"page\nabout 7\n1\n", "line 2: 'about'"},
      {"address\nunknown\n1\n", "line 2: 'unknown'"},
      {"page,op\nnull,r\n1,w\n", "line 2: 'null'"},
      {"1\n2.000\n", "line 2: '2.000'"},
      {"1\n2.5\n", "line 2: '2.5'"},
      {"1\n1,234\n", "line 2: '1,234'"},
      {"ff\n10\n", "line 1: 'ff' is not a decimal number"},
      {"18446744073709551616\n", "line 1"},
      {"1 2\n3 4\n", "--column"},
      {"time,page\n1,7\n2\n", "line 3"},
      {"time,page\n1,\n2,7\n", "line 2"},
      {"time,page\n1,x\n2,7\n", "line 2"},
      {"page,access\n1,read\n2,wr\n", "line 3: 'wr'"},
      {"I  0400,3\nhello\n", "line 2: 'hello'"},
      {"==1== Using Valgrind\nI  0400,1", "truncated"},
      {std::string("\xFF\xFE"
                   "1\0\n\0",
                   6),
       "UTF-8"},
      {"page\n", "no references"},
  }));
  INFO(text);
  CHECK_THROWS_WITH(pages_of(text), Contains(message));
}

TEST_CASE("a list on one line streams, however long") {
  const testing::TemporaryDirectory directory;
  std::string text;
  Entries entries;
  for (std::uint64_t page = 0; page < 60'000; ++page) {
    text += std::to_string(page) + ", ";
    entries.push_back({page});
  }
  CHECK((entries_of(std::make_unique<Input>(directory.write("list", text))) == entries));
}

TEST_CASE("addresses become a reference string as in a live space") {
  const std::string lackey = "==9== Lackey\nI  1ffe,4\n L 2010,8\n M 2018,8\n S 5000,8\n==9== \n";
  CHECK(entries_of(lackey) == Entries{{1}, {2, Action::write}, {5, Action::write}});
  CHECK(pages_of(lackey, {.space = "code"}) == Numbers{1, 2});
  CHECK(pages_of(lackey, {.space = "data"}) == Numbers{2, 5});
  CHECK(entries_of("2 1000 ignored\n0 0x2000\n1 2FFF\n", {.format = "din"}) ==
        Entries{{1}, {2, Action::write}});
  CHECK_THROWS_WITH(entries_of("0 10\n4 0\n", {.format = "din"}), Contains("line 2"));

  std::string doubled;
  for (int page = 0; page < 10'000; ++page) {  // Across batches too.
    doubled += "0 " + std::to_string(page) + "000\n1 " + std::to_string(page) + "008\n";
  }
  const Entries entries = entries_of(doubled, {.format = "din"});
  CHECK(entries.size() == 10'000);
  CHECK(std::ranges::count(entries, Action::write, &Entry::action) == 10'000);
}

TEST_CASE("FIFO with many frames, taken in groups, counts like a plain queue") {
  constexpr std::uint64_t frames = 2048;
  std::mt19937_64 random(6);
  std::string text;
  std::vector<std::uint64_t> leaves_at(3 * frames);
  std::uint64_t faults = 0;
  for (std::uint64_t step = 0; step < 60'000; ++step) {
    // A loop one page too long evicts just the page that it needs next.
    const std::uint64_t page =
        step / 10'000 % 2 == 0 ? random() % (3 * frames) : step % (frames + 1);
    if (leaves_at[page] <= faults) {
      leaves_at[page] = ++faults + frames;
    }
    text += std::to_string(page) + '\n';
  }
  const Combination fifo{&policies::find_policy("fifo"), frames};
  const auto open = [&] { return open_trace(std::make_unique<Input>("sample", text), {}); };
  CHECK(replay(open, {&fifo, 1}).counts.front().faults == faults);
}

TEST_CASE("LRU's one-pass curve agrees with simulating it, reads and writes included") {
  constexpr std::uint64_t pages = 70;
  std::mt19937_64 random(5);
  Entries entries{{3, Action::preload}, {900, Action::preload}};
  while (entries.size() < 280'000) {  // More than one batch.
    const std::uint64_t page = random() % (1 + random() % pages);
    entries.push_back({page, random() % 9 == 0 ? Action::write : Action::read, random() % 4 == 0});
    if (random() % 8 == 0) {
      entries.push_back({random() % pages, Action::forget});
    }
    if (random() % 16 == 0) {
      entries.push_back({page, Action::rewrite});
    }
  }
  const testing::TemporaryDirectory directory;
  write_trace(directory.path("trace"), "mtvm", Detail::contents, entries);
  const auto open = [&] {
    return open_trace(std::make_unique<Input>(directory.path("trace")), {});
  };

  const policies::PolicyKind& lru = policies::find_policy("lru");
  const policies::PolicyKind simulated = lru;  // A copy is not known to be LRU.
  std::vector<Combination> combinations;
  for (std::uint64_t frames = 1; frames <= pages + 5; ++frames) {
    combinations.insert(combinations.end(), {{&lru, frames}, {&simulated, frames}});
  }
  REQUIRE(passes_needed(combinations) > 1);
  const Replay result = replay(open, combinations, {.threads = 2});
  CHECK(result.totals.footprint == pages);
  const auto numbers = [&](std::size_t index) {
    const Traffic traffic = result.counts[index].traffic.value_or(Traffic{});
    return Numbers{result.counts[index].faults, traffic.reads, traffic.writes,
                   traffic.collector_faults};
  };
  CHECK(std::ranges::min(numbers(20)) > 0);
  for (std::size_t index = 0; index < combinations.size(); index += 2) {
    CHECK(numbers(index) == numbers(index + 1));
  }
}

}  // namespace
}  // namespace mtvm::memory::trace

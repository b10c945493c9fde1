// The replay benchmark's yardstick: one policy, one frame count, one format, no checks, and nothing
// shared with mtvm. It also makes the benchmark's trace.
//
//   baseline generate FILE REFERENCES IDS     Zipf (exponent 1) over sparse 64-bit ids
//   baseline fifo|lru|opt FILE FRAMES         prints the number of faults

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>
#include <vector>

namespace {

struct [[gnu::packed]] Record {
  std::uint32_t time;
  std::uint64_t id;
  std::uint32_t size;
  std::int64_t next;  // From 1; -1 for never.
};

int generate(const char* path, std::size_t references, std::size_t id_count) {
  std::mt19937_64 random(id_count);
  std::vector<std::uint64_t> ids(id_count);
  std::vector<double> weights(id_count);
  for (std::size_t rank = 0; rank < id_count; ++rank) {
    ids[rank] = random() >> 1U | 1U;
    weights[rank] = 1 / static_cast<double>(rank + 1);
  }
  std::discrete_distribution<std::uint32_t> zipf(weights.begin(), weights.end());
  std::vector<Record> records(references);
  std::vector<std::int64_t> next(id_count, -1);
  for (std::size_t index = references; index-- > 0;) {
    const std::uint32_t rank = zipf(random);
    records[index] = {static_cast<std::uint32_t>(index), ids[rank], 1, next[rank]};
    next[rank] = static_cast<std::int64_t>(index) + 1;
  }
  std::FILE* file = std::fopen(path, "wb");
  return file != nullptr &&
                 std::fwrite(records.data(), sizeof(Record), references, file) == references &&
                 std::fclose(file) == 0
             ? 0
             : 1;
}

template <class Visit>
void for_each_block(const char* path, Visit visit) {
  static std::array<Record, 4096> block;
  const int file = open(path, O_RDONLY);
  for (ssize_t size = 0; (size = read(file, block.data(), sizeof block)) > 0;) {
    visit(block.data(), size / sizeof(Record));
  }
}

// Gives each id a word of state in a table that is known to be large enough. No id is zero.
template <class Visit>
void for_each_state(const char* path, Visit visit) {
  struct [[gnu::packed, gnu::aligned(4)]] Slot {
    std::uint64_t id;
    std::uint32_t state;
  };
  constexpr unsigned bits = 18;
  constexpr std::size_t ahead = 16;
  static std::array<Slot, 1U << bits> table;
  const auto home = [](std::uint64_t id) { return id * 0x9E3779B97F4A7C15 >> (64 - bits); };
  for_each_block(path, [&](const Record* records, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
      __builtin_prefetch(&table[home(records[std::min(index + ahead, count - 1)].id)]);
      const std::uint64_t id = records[index].id;
      std::size_t slot = home(id);
      while (table[slot].id != id && table[slot].id != 0) slot = (slot + 1) % table.size();
      table[slot].id = id;
      visit(&table[slot].state);
    }
  });
}

// The state is the fault that will evict the page.
std::uint32_t fifo(const char* path, std::uint32_t frames) {
  std::uint32_t faults = 0;
  for_each_state(path, [&](std::uint32_t* state) {
    const bool fault = *state <= faults;
    faults += fault ? 1 : 0;
    *state = fault ? faults + frames : *state;
  });
  return faults;
}

// The state is the page's node, or zero. Node 0 heads a ring that starts out full of dummies.
std::uint32_t lru(const char* path, std::uint32_t frames) {
  struct Node {
    std::uint32_t older;
    std::uint32_t newer;
    std::uint32_t* state;
  };
  std::uint32_t dummy = 0;
  std::vector<Node> nodes(frames + 1);
  for (std::uint32_t node = 0; node <= frames; ++node) {
    nodes[node] = {(node + frames) % (frames + 1), (node + 1) % (frames + 1), &dummy};
  }
  std::uint32_t faults = 0;
  for_each_state(path, [&](std::uint32_t* state) {
    std::uint32_t node = *state;
    if (node == 0) {
      ++faults;
      node = nodes[0].newer;
      *nodes[node].state = 0;
      nodes[node].state = state;
      *state = node;
    }
    nodes[nodes[node].older].newer = nodes[node].newer;
    nodes[nodes[node].newer].older = nodes[node].older;
    nodes[node].older = nodes[0].older;
    nodes[node].newer = 0;
    nodes[nodes[0].older].newer = node;
    nodes[0].older = node;
  });
  return faults;
}

// The state is the page's last use. Like mtvm, this works out the next uses from the ids. Resident
// pages are bits at their next use.
std::uint32_t opt(const char* path, std::uint32_t frames) {
  constexpr std::size_t most_references = std::size_t{1} << 27U;
  static std::array<std::uint32_t, most_references> next_use;
  static std::array<std::uint64_t, most_references / 64> bits;
  static std::array<std::uint64_t, most_references / 64 / 64> words;
  std::uint32_t length = 0;
  for_each_state(path, [&](std::uint32_t* state) {
    next_use[*state] = ++length;
    *state = length;
  });
  std::size_t top = 0;
  std::uint32_t spare = frames;  // Free, or holding a page that is never used again.
  std::uint32_t faults = 0;
  for (std::size_t now = 1; now <= length; ++now) {
    if ((bits[now / 64] >> (now % 64) & 1U) == 0) {
      ++faults;
      if (spare > 0) {
        --spare;
      } else {
        while (words[top] == 0) --top;
        const std::size_t word = top * 64 + std::bit_width(words[top]) - 1;
        bits[word] ^= std::bit_floor(bits[word]);
        words[top] ^= static_cast<std::uint64_t>(bits[word] == 0) << (word % 64);
      }
    }
    const std::size_t next = next_use[now];
    spare += next == 0 ? 1 : 0;
    bits[next / 64] |= std::uint64_t{1} << (next % 64);
    words[next / 64 / 64] |= std::uint64_t{1} << (next / 64 % 64);
    top = std::max(top, next / 64 / 64);
  }
  return faults;
}

}  // namespace

int main(int count, char** words) {
  if (count < 4) return 2;
  const std::string_view mode = words[1];
  const auto number = static_cast<std::uint32_t>(std::strtoul(words[3], nullptr, 10));
  if (mode == "generate") {
    return count == 5 ? generate(words[2], number, std::strtoul(words[4], nullptr, 10)) : 2;
  }
  std::printf("%u\n", (mode == "fifo" ? fifo : mode == "lru" ? lru : opt)(words[2], number));
}

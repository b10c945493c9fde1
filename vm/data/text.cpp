#include "vm/data/text.h"

#include <unistr.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>

#include "vm/error.h"
#include "vm/spaces/spans.h"

namespace mtvm::vm {
namespace {

std::span<const std::uint8_t> bytes_of_utf8(std::string_view utf8) {
  return {reinterpret_cast<const std::uint8_t*>(utf8.data()), utf8.size()};
}

// Takes one character from the front.
char32_t take_utf8(std::span<const std::uint8_t>& utf8) {
  ucs4_t character = utf8[0];
  utf8 = utf8.subspan(character < 0x80 ? 1 : u8_mbtouc(&character, utf8.data(), utf8.size()));
  return character;
}

bool all_narrow(std::span<const char32_t> characters) {
  char32_t all = 0;
  for (const char32_t character : characters) all |= character;
  return is_narrow(all);
}

// A string whose characters come from calls to `next`, which must not use the heap.
template <class Next>
Value generate_string(Heap& heap, std::uint64_t length, bool wide, Next next) {
  const Value string = allocate_string(heap, length, wide);
  const auto generate = [&](auto run) {
    for (auto& character : run) character = next();
  };
  if (wide) {
    for_each_span<char32_t>(heap, payload_address(string), length, generate);
  } else {
    for_each_span<std::uint8_t>(heap, payload_address(string), length, generate);
  }
  return string;
}

template <class Left, class Right>
int compare_prefixes(Heap& heap, Text left, Text right) {
  int order = 0;
  for_each_span_pair<Left, const Right>(
      heap, left.address, right.address, std::min(left.length, right.length),
      [&](auto first, auto second) {
        if constexpr (std::is_same_v<Left, Right>) {
          order = std::memcmp(first.data(), second.data(), first.size_bytes());
          if (order == 0 || sizeof(Left) == 1) return order == 0;
        }
        const auto [x, y] = std::mismatch(first.begin(), first.end(), second.begin());
        order = x == first.end() ? 0 : static_cast<int>(*x) - static_cast<int>(*y);
        return order == 0;
      });
  return order;
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  std::uint64_t all = 0;
  for (; bytes.size() >= sizeof all; bytes.remove_prefix(sizeof all)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    all |= word;
  }
  for (const char byte : bytes) all |= static_cast<std::uint8_t>(byte);
  return (all & 0x8080'8080'8080'8080) == 0;
}

Text text_of_wide(Heap& heap, Value string) {
  if (string.is_object()) {
    const Header header = heap.header(string);
    if (header.is(Kind::wide_string)) return {payload_address(string), header.length(), true};
    if (header.is(Kind::widened_string)) {
      return {payload_address(heap.field(string, 0)), header.length(), true};
    }
  }
  wrong_argument("a string", string);
}

Text widen_string(Heap& heap, Value string) {
  const Text narrow = text_of(heap, string);
  if (narrow.wide) return narrow;
  const Value copy = allocate_string(heap, narrow.length, true);
  const Text wide{payload_address(copy), narrow.length, true};
  copy_text(heap, wide, narrow);
  // The write barrier looks at what a cell held, and this one held characters.
  heap.initialize(field_address(string, 0), Value::fixnum(0));
  heap.initialize(string.address(), Header{Kind::widened_string, narrow.length}.cell());
  heap.set_field(string, 0, copy);
  return wide;
}

Value make_string(Heap& heap, std::string_view utf8) {
  if (is_ascii(utf8)) {
    const Value string = allocate_string(heap, utf8.size(), false);
    heap.write_bytes(payload_address(string), std::as_bytes(std::span{utf8}));
    return string;
  }
  std::uint64_t length = 0;
  char32_t all = 0;
  for (auto rest = bytes_of_utf8(utf8); !rest.empty(); ++length) all |= take_utf8(rest);
  return generate_string(heap, length, !is_narrow(all),
                         [rest = bytes_of_utf8(utf8)]() mutable { return take_utf8(rest); });
}

Value make_string(Heap& heap, std::u32string_view characters) {
  return generate_string(heap, characters.size(), !all_narrow(characters),
                         [next = characters.begin()]() mutable { return *next++; });
}

Value make_string(Heap& heap, Text text) {
  const bool wide = !fits_narrow(heap, text);
  const Value string = allocate_string(heap, text.length, wide);
  copy_text(heap, {payload_address(string), text.length, wide}, text);
  return string;
}

bool fits_narrow(Heap& heap, Text text) {
  constexpr std::uint64_t block = 64;  // Most wide texts show it early.
  while (text.wide && text.length != 0) {
    const auto run = heap.read_span<char32_t>(text.address, std::min(text.length, block));
    if (!all_narrow(run)) return false;
    text = text.slice(run.size(), text.length);
  }
  return true;
}

void copy_text(Heap& heap, Text to, Text from) {
  if (to.wide == from.wide) {
    heap.copy_bytes(to.address, from.address, from.bytes());
  } else if (to.wide) {
    transform_elements<std::uint8_t, char32_t>(heap, to.address, from.address, from.length,
                                               std::identity{});
  } else {
    transform_elements<char32_t, std::uint8_t>(heap, to.address, from.address, from.length,
                                               std::identity{});
  }
}

void fill_text(Heap& heap, Text text, char32_t character) {
  if (text.wide) {
    fill_elements(heap, text.address, text.length, character);
  } else {
    fill_elements(heap, text.address, text.length, static_cast<std::uint8_t>(character));
  }
}

std::uint64_t utf8_size(Heap& heap, Text text) {
  std::uint64_t size = 0;
  for_each_run(heap, text, [&](auto run) {
    std::uint32_t bytes = 0;
    for (const char32_t code : run) {
      bytes += 1 + static_cast<int>(code >= 0x80) + static_cast<int>(code >= 0x800) +
               static_cast<int>(code >= 0x10000);
    }
    size += bytes;
  });
  return size;
}

void append_utf8(std::string& utf8, char32_t character) {
  if (character < 0x80) {
    utf8 += static_cast<char>(character);
    return;
  }
  std::array<std::uint8_t, 4> bytes{};
  const int size = u8_uctomb(bytes.data(), character, bytes.size());
  utf8.append(reinterpret_cast<const char*>(bytes.data()), std::max(size, 0));
}

void append_utf8(std::string& utf8, Heap& heap, Text text) {
  utf8.reserve(utf8.size() + text.length);
  for_each_run(heap, text, [&](auto run) {
    if constexpr (sizeof(run[0]) == 1) {
      const std::string_view bytes{reinterpret_cast<const char*>(run.data()), run.size()};
      if (is_ascii(bytes)) {
        utf8 += bytes;
        return;
      }
    } else if (std::accumulate(run.begin(), run.end(), char32_t{0}, std::bit_or{}) < 0x80) {
      utf8.resize(utf8.size() + run.size());
      std::ranges::copy(run, utf8.end() - std::ssize(run));
      return;
    }
    for (const char32_t character : run) append_utf8(utf8, character);
  });
}

std::string to_utf8(Heap& heap, Text text) {
  std::string utf8;
  append_utf8(utf8, heap, text);
  return utf8;
}

int compare_text(Heap& heap, Text left, Text right) {
  const int order = left.wide    ? right.wide
                                       ? compare_prefixes<char32_t, char32_t>(heap, left, right)
                                       : compare_prefixes<char32_t, std::uint8_t>(heap, left, right)
                       : right.wide ? compare_prefixes<std::uint8_t, char32_t>(heap, left, right)
                                 : compare_prefixes<std::uint8_t, std::uint8_t>(heap, left, right);
  if (order != 0) return order;
  return static_cast<int>(left.length > right.length) -
         static_cast<int>(left.length < right.length);
}

// Hashes blocks of a fixed length, each in the narrower form that holds it.
std::uint64_t hash_text(Heap& heap, Text text) {
  constexpr std::uint64_t block_length = 1024;
  std::array<std::uint8_t, block_length> narrow;
  std::array<char32_t, block_length> wide;
  std::uint64_t hash = 0;
  do {
    const std::uint64_t count = std::min(text.length, block_length);
    std::span<std::byte> block = std::as_writable_bytes(std::span{narrow}.first(count));
    if (text.wide) {
      const std::span characters = std::span{wide}.first(count);
      heap.read_bytes(text.address, std::as_writable_bytes(characters));
      std::ranges::copy(characters, narrow.begin());
      if (!all_narrow(characters)) block = std::as_writable_bytes(characters);
    } else {
      heap.read_bytes(text.address, block);
    }
    hash = XXH3_64bits_withSeed(block.data(), block.size(), hash);
    text = text.slice(count, text.length);
  } while (text.length != 0);
  return hash;
}

}  // namespace mtvm::vm

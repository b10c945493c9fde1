// The string primitives that go through UTF-8: cases, encoding and searching. They work a block at
// a time, so that a string larger than local memory needs no copy outside the heap.

#include <fmt/core.h>
#include <unictype.h>
#include <unistr.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "vm/primitives/arguments.h"
#include "vm/primitives/chains.h"

namespace mtvm::vm {
namespace {

constexpr std::uint64_t block_length = 8192;

const std::uint8_t* as_units(const std::string& utf8) {
  return reinterpret_cast<const std::uint8_t*>(utf8.data());
}

// Removes `count` characters from the front of `rest`, or as many as it has, and returns them.
std::string take_block(Heap& heap, Text& rest, std::uint64_t count = block_length) {
  const Text block = rest.slice(0, std::min<std::uint64_t>(count, rest.length));
  rest = rest.slice(block.length, rest.length);
  if (rest.length != 0) heap.check_interrupt();
  return to_utf8(heap, block);
}

// Joins the strings that `next` makes of UTF-8, for as long as there is `more`.
template <class Next, class More>
Value string_from_blocks(Heap& heap, Next next, More more) {
  const Value first = make_string(heap, next());
  if (!more()) return first;
  std::vector<Value> blocks{first};
  while (more()) blocks.push_back(make_string(heap, next()));
  return concatenate_strings(heap, blocks);
}

// Sigma's lower case depends on its neighbours, past any accents and full stops. So a block that is
// to be lowered ends between two characters that are neither.
std::uint64_t length_of_lowered_block(Heap& heap, Text text) {
  const auto is_plain = [&](std::uint64_t index) {
    const char32_t character = character_at(heap, text, index);
    return character != U'\u03A3' && !uc_is_property_case_ignorable(character);
  };
  std::uint64_t length = block_length;
  while (text.wide && length < text.length && !(is_plain(length - 1) && is_plain(length))) ++length;
  return length;
}

template <Case to>
Value string_in_case(Machine& machine, Value string) {
  Heap& heap = machine.heap();
  Text rest = text_of(heap, string);
  const auto next = [&] {
    const std::uint64_t count =
        to == Case::lower ? length_of_lowered_block(heap, rest) : block_length;
    return convert_case(take_block(heap, rest, count), to);
  };
  return string_from_blocks(heap, next, [&] { return rest.length != 0; });
}

// A text's folded UTF-8, which sorts as its code points do. Folding changes lengths, so two of
// these run out of their blocks at different places.
class FoldedText {
 public:
  FoldedText(Heap& heap, Value string) : heap_(heap), rest_(text_of(heap, string)) {}

  // Empty only at the end.
  std::string_view peek() {
    if (used_ == block_.size() && rest_.length != 0) {
      block_ = convert_case(take_block(heap_, rest_, step_), Case::folded);
      step_ = std::min(4 * step_, block_length);
      used_ = 0;
    }
    return std::string_view{block_}.substr(used_);
  }
  void skip(std::size_t bytes) { used_ += bytes; }

 private:
  Heap& heap_;
  Text rest_;
  std::string block_;
  std::size_t used_ = 0;
  std::uint64_t step_ = 15;  // Most strings differ early, and this many need no malloc.
};

int compare_folded(Heap& heap, Value x, Value y) {
  FoldedText left{heap, x};
  FoldedText right{heap, y};
  while (true) {
    const std::string_view first = left.peek();
    const std::string_view second = right.peek();
    const std::size_t shared = std::min(first.size(), second.size());
    if (shared == 0) return first.compare(second);
    if (const int order = std::memcmp(first.data(), second.data(), shared)) return order;
    left.skip(shared);
    right.skip(shared);
  }
}

template <class Relation>
Value compare_folded_strings(Machine& machine, Value first, Rest others) {
  return holds_in_chain(first, others, [&](Value x, Value y) {
    return Relation{}(compare_folded(machine.heap(), x, y), 0);
  });
}

Value string_to_utf8(Machine& machine, Value string, Optional start, Optional end) {
  Heap& heap = machine.heap();
  Text rest = expect_text(heap, string, start, end);
  std::string block = take_block(heap, rest);
  const Value bytevector =
      heap.allocate(Header{Kind::bytevector, block.size() + utf8_size(heap, rest)});
  for (HeapAddress next = payload_address(bytevector); !block.empty();
       block = take_block(heap, rest)) {
    heap.write_bytes(next, std::as_bytes(std::span{block}));
    next = next + block.size();
  }
  return bytevector;
}

Value utf8_to_string(Machine& machine, Value bytevector, Optional start, Optional end) {
  Heap& heap = machine.heap();
  Range rest = expect_range(start, end, expect_object(heap, bytevector, Kind::bytevector));
  const auto next = [&] {
    constexpr std::size_t longest_sequence = 4;
    std::string block(std::min(rest.size(), block_length), '\0');
    heap.read_bytes(payload_address(bytevector) + rest.start,
                    std::as_writable_bytes(std::span{block}));
    if (const auto* fault = is_ascii(block) ? nullptr : u8_check(as_units(block), block.size())) {
      const auto valid = static_cast<std::size_t>(fault - as_units(block));
      // A sequence that the block's end may have cut starts the next one.
      if (block.size() == rest.size() || block.size() - valid >= longest_sequence) {
        throw ArgumentError(fmt::format("expected UTF-8, got a malformed sequence at index {}",
                                        rest.start + valid));
      }
      block.resize(valid);
    }
    rest.start += block.size();
    if (rest.size() != 0) heap.check_interrupt();
    return block;
  };
  return string_from_blocks(heap, next, [&] { return rest.size() != 0; });
}

// Searches blocks that overlap by the pattern's length, so that an early match is found early.
Value string_search_forward(Machine& machine, Value pattern, Value string, Optional start) {
  Heap& heap = machine.heap();
  const std::string wanted = to_utf8(heap, pattern);
  const std::uint64_t overlap = text_of(heap, pattern).length;
  const Text text = text_of(heap, string);
  const std::uint64_t stride = std::max<std::uint64_t>(overlap, 256);
  for (std::uint64_t first = expect_range(start, Value::absent(), text.length).start;
       first + overlap <= text.length; first += stride) {
    const std::string block =
        to_utf8(heap, text.slice(first, std::min(first + stride + overlap, text.length)));
    if (const void* found = memmem(block.data(), block.size(), wanted.data(), wanted.size())) {
      const std::uint8_t* bytes = as_units(block);
      return from_size(first + u8_mbsnlen(bytes, static_cast<const std::uint8_t*>(found) - bytes));
    }
    heap.check_interrupt();
  }
  return Value::boolean(false);
}

constexpr std::array unicode_table{
    primitive<compare_folded_strings<std::equal_to<>>>("string-ci=?", library::character),
    primitive<compare_folded_strings<std::less<>>>("string-ci<?", library::character),
    primitive<compare_folded_strings<std::greater<>>>("string-ci>?", library::character),
    primitive<compare_folded_strings<std::less_equal<>>>("string-ci<=?", library::character),
    primitive<compare_folded_strings<std::greater_equal<>>>("string-ci>=?", library::character),
    primitive<string_in_case<Case::upper>>("string-upcase", library::character),
    primitive<string_in_case<Case::lower>>("string-downcase", library::character),
    primitive<string_in_case<Case::folded>>("string-foldcase", library::character),
    primitive<string_to_utf8>("string->utf8", library::base),
    primitive<utf8_to_string>("utf8->string", library::base),
    primitive<string_search_forward>("string-search-forward", library::extras),
};

}  // namespace

PrimitiveTable unicode_primitives() { return unicode_table; }

}  // namespace mtvm::vm

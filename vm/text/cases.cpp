#include "vm/text/cases.h"

#include <unicase.h>
#include <unictype.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "vm/text/utf8.h"

namespace mtvm::vm {
namespace {

constexpr std::uint64_t case_block_length = 8192;

std::string convert_utf8_case(std::string utf8, Case to) {
  if (is_ascii(utf8)) {
    for (char& letter : utf8) letter = static_cast<char>(convert_ascii_case(letter, to));
    return utf8;
  }
  const auto convert = to == Case::upper   ? u8_toupper
                       : to == Case::lower ? u8_tolower
                                           : u8_casefold;
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> converted{
      convert(utf8_units(utf8), utf8.size(), nullptr, nullptr, nullptr, &size), std::free};
  if (!converted) throw std::bad_alloc{};
  return {reinterpret_cast<const char*>(converted.get()), size};
}

// Removes `count` characters from the front of `rest`, or as many as it has, and converts them.
std::string take_converted(Heap& heap, Text& rest, std::uint64_t count, Case to) {
  const Text block = rest.slice(0, std::min<std::uint64_t>(count, rest.length));
  rest = rest.from(block.length);
  if (rest.length != 0) heap.check_interrupt();
  return convert_utf8_case(to_utf8(heap, block), to);
}

// Sigma's lower case depends on its neighbours, past any accents and full stops. So a block that is
// to be lowered ends between two characters that are neither.
std::uint64_t next_block_length(Heap& heap, Text text, Case to) {
  const auto is_plain = [&](std::uint64_t index) {
    const char32_t character = character_at(heap, text, index);
    return character != U'\u03A3' && !uc_is_property_case_ignorable(character);
  };
  std::uint64_t length = case_block_length;
  if (to != Case::lower || !text.wide) return length;
  while (length < text.length && !(is_plain(length - 1) && is_plain(length))) ++length;
  return length;
}

// A text's folded UTF-8, which sorts as its code points do. Folding changes lengths, so two of
// these run out of their blocks at different places.
class FoldedText {
 public:
  FoldedText(Heap& heap, Text text) : heap_(heap), rest_(text) {}

  // Empty only at the end.
  std::string_view peek() {
    if (used_ == block_.size() && rest_.length != 0) {
      block_ = take_converted(heap_, rest_, step_, Case::folded);
      step_ = std::min(4 * step_, case_block_length);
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

}  // namespace

char32_t convert_case_beyond_ascii(char32_t character, Case to) {
  if (to != Case::folded) return to == Case::upper ? uc_toupper(character) : uc_tolower(character);
  // libunistring has only the full folding. Where that gives several characters, the simple one is
  // the lower case, but for the dotted capital I, which only Turkic languages fold.
  const std::uint32_t code = character;
  std::array<std::uint32_t, 8> folded{};
  std::size_t size = folded.size();
  u32_casefold(&code, 1, nullptr, nullptr, folded.data(), &size);
  return size == 1 ? folded[0] : character == U'\u0130' ? character : uc_tolower(character);
}

Value convert_case(Heap& heap, Text text, Case to) {
  const auto next_block = [&] {
    return make_string(heap, take_converted(heap, text, next_block_length(heap, text, to), to));
  };
  const Value first = next_block();
  if (text.length == 0) return first;
  std::vector<Value> blocks{first};
  while (text.length != 0) blocks.push_back(next_block());
  return concatenate_strings(heap, blocks);
}

std::string fold_case(std::string_view utf8) {
  return convert_utf8_case(std::string{utf8}, Case::folded);
}

int compare_folded(Heap& heap, Text left, Text right) {
  FoldedText folded_left{heap, left};
  FoldedText folded_right{heap, right};
  while (true) {
    const std::string_view first = folded_left.peek();
    const std::string_view second = folded_right.peek();
    const std::size_t shared = std::min(first.size(), second.size());
    if (shared == 0) return first.compare(second);
    if (const int order = std::memcmp(first.data(), second.data(), shared)) return order;
    folded_left.skip(shared);
    folded_right.skip(shared);
  }
}

}  // namespace mtvm::vm

#include <unistr.h>

#include <algorithm>
#include <array>
#include <string>

#include "vm/text/text.h"
#include "vm/text/utf8.h"

namespace mtvm::vm {
namespace {

constexpr std::uint64_t longest_copied_pattern = std::uint64_t{64} << 10;

// Searches copies of blocks that overlap by the pattern's length.
std::optional<std::uint64_t> search_in_blocks(Heap& heap, Text pattern, Text text) {
  const std::string wanted = to_utf8(heap, pattern);
  const std::uint64_t overlap = pattern.length;
  const std::uint64_t stride = std::max<std::uint64_t>(overlap, 256);
  for (std::uint64_t first = 0; first + overlap <= text.length; first += stride) {
    const std::string block =
        to_utf8(heap, text.slice(first, std::min(first + stride + overlap, text.length)));
    if (const void* found = memmem(block.data(), block.size(), wanted.data(), wanted.size())) {
      return first + u8_mbsnlen(utf8_units(block), static_cast<const char*>(found) - block.data());
    }
    heap.check_interrupt();
  }
  return std::nullopt;
}

// Gives a text's characters in order. It copies a few at a time, so two of these that take turns do
// not fault at each turn, even in two frames.
class CharacterCursor {
 public:
  CharacterCursor(Heap& heap, Text text) : heap_(heap), rest_(text) {}

  char32_t take() {
    if (next_ == size_) refill();
    return buffer_[next_++];
  }

 private:
  void refill() {
    heap_.check_interrupt();
    size_ = with_element_type(rest_, [&]<class Element>(Element) {
      const auto run =
          heap_.read_span<Element>(rest_.address, std::min(rest_.length, buffer_.size()));
      std::ranges::copy(run, buffer_.begin());
      return run.size();
    });
    rest_ = rest_.from(size_);
    next_ = 0;
  }

  Heap& heap_;
  Text rest_;
  std::size_t next_ = 0;
  std::size_t size_ = 0;
  std::array<char32_t, 1024> buffer_;
};

// A fingerprint is a text's value as digits in some base, modulo this prime.
constexpr std::uint64_t fingerprint_prime = (std::uint64_t{1} << 61) - 1;
constexpr std::uint64_t fingerprint_base = 0x1E3779B97F4A7C15;

// The factors are below the prime, and the term is at most the prime.
std::uint64_t multiply_and_add(std::uint64_t left, std::uint64_t right, std::uint64_t term) {
  const __uint128_t whole = __uint128_t{left} * right + term;
  const auto folded = static_cast<std::uint64_t>((whole & fingerprint_prime) + (whole >> 61));
  return folded >= fingerprint_prime ? folded - fingerprint_prime : folded;
}

// Karp and Rabin's search, which needs no copy or table of the pattern and reads pages in order.
std::optional<std::uint64_t> search_by_fingerprint(Heap& heap, Text pattern, Text text) {
  CharacterCursor in_pattern(heap, pattern);
  CharacterCursor entering(heap, text);
  CharacterCursor leaving(heap, text);
  std::uint64_t wanted = 0;
  std::uint64_t window = 0;
  // What a character's code is multiplied by to take it out of the window: -base^length.
  std::uint64_t removal = fingerprint_prime - 1;
  for (std::uint64_t index = 0; index < pattern.length; ++index) {
    wanted = multiply_and_add(wanted, fingerprint_base, in_pattern.take());
    window = multiply_and_add(window, fingerprint_base, entering.take());
    removal = multiply_and_add(removal, fingerprint_base, 0);
  }
  for (std::uint64_t first = 0;; ++first) {
    const std::uint64_t end = first + pattern.length;
    if (window == wanted && equal_text(heap, pattern, text.slice(first, end))) return first;
    if (end == text.length) return std::nullopt;
    const std::uint64_t change = multiply_and_add(leaving.take(), removal, entering.take());
    window = multiply_and_add(window, fingerprint_base, change);
  }
}

}  // namespace

std::optional<std::uint64_t> search_text(Heap& heap, Text pattern, Text text) {
  if (pattern.length > text.length) return std::nullopt;
  return pattern.length <= longest_copied_pattern ? search_in_blocks(heap, pattern, text)
                                                  : search_by_fingerprint(heap, pattern, text);
}

}  // namespace mtvm::vm

#pragma once

#include <cstdint>

#include "vm/value.h"

namespace mtvm::vm {

// Where to return, how far down the caller's record starts, and which of its registers are live.
// It looks like a fixnum, and lets the collector walk the stack without reading code.
class ReturnWord {
 public:
  // Registers past these count as live, so compiled code clears the dead ones before a call.
  static constexpr unsigned mask_width = 21;
  static constexpr unsigned mask_shift = 11;

  explicit constexpr ReturnWord(Value cell) : bits_(cell.bits()) {}
  constexpr ReturnWord(CodeAddress address, unsigned distance, std::uint64_t live_mask)
      : bits_(std::uint64_t{static_cast<std::uint32_t>(address)} << 32 |
              (live_mask & ((1U << mask_width) - 1)) << mask_shift | distance << Value::tag_bits) {}

  // One that only tells a backtrace where a failed procedure had got to, and is never returned
  // through. It is told from the others by a live register in a record that has none.
  static constexpr ReturnWord dead_end(CodeAddress address) { return {address, 1, 1}; }
  [[nodiscard]] constexpr bool is_dead_end() const {
    return static_cast<std::uint32_t>(bits_) == dead_end({}).bits_;
  }

  [[nodiscard]] constexpr Value cell() const { return Value::from_bits(bits_); }
  [[nodiscard]] constexpr CodeAddress address() const {
    return static_cast<CodeAddress>(bits_ >> 32);
  }
  // The caller's registers below the return word, plus one.
  [[nodiscard]] constexpr std::uint64_t distance() const { return bits_ >> Value::tag_bits & 0xff; }
  [[nodiscard]] constexpr bool is_live(std::uint64_t index) const {
    return index >= mask_width || (bits_ >> (mask_shift + index) & 1) != 0;
  }
  // One bit for each.
  [[nodiscard]] constexpr std::uint64_t live_registers() const {
    const std::uint64_t live = static_cast<std::uint32_t>(bits_) >> mask_shift | ~0ULL
                                                                                     << mask_width;
    return live & ((std::uint64_t{1} << (distance() - 1)) - 1);
  }
  [[nodiscard]] constexpr ReturnWord returning_to(CodeAddress address) const {
    return {address, static_cast<unsigned>(distance()), bits_ >> mask_shift};
  }

 private:
  std::uint64_t bits_;
};

}  // namespace mtvm::vm

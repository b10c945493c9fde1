#pragma once

// What was seen of each instruction while it was cold. It only steers guesses, so instructions that
// share a note make native code slower at worst.

#include <array>
#include <cstdint>

#include "memory/system/mapping.h"
#include "vm/native/context.h"

namespace mtvm::vm::native {

struct Note {
  // How often a call, a return or a loop came here.
  std::uint16_t arrivals;
  // How often its branch was not taken, and taken. Both are halved when one is full.
  std::array<std::uint8_t, 2> outcomes;
  // For arithmetic: what the last two operands were.
  std::array<Type, 2> operands;
  // For a call of a closure: the last code that took the arguments as they were, and whether it has
  // called anything else.
  bool has_other_callees;
  CodeAddress callee;
  // Native code that starts here with every register in the record, if `entry_for` is this address.
  CodeAddress entry_for;
  const std::byte* entry;

  void note_outcome(bool is_taken) {
    if (++outcomes[is_taken ? 1 : 0] != 0xff) return;
    for (std::uint8_t& count : outcomes) count -= count / 2;
  }
  void note_callee(CodeAddress code) {
    has_other_callees = has_other_callees || (callee != CodeAddress{} && callee != code);
    callee = code;
  }
};

class Notebook {
 public:
  Note& operator[](CodeAddress address) const {
    return notes_[static_cast<std::uint32_t>(address) / sizeof(Instruction) % size];
  }
  void clear() { notes_.clear(); }

 private:
  static constexpr std::uint32_t size = 1 << 14;

  memory::LazyArray<Note> notes_{size};
};

}  // namespace mtvm::vm::native

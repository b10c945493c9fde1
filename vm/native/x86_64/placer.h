#pragma once

// Keeps a Context true while it emits the moves of values between the record and the places. A
// value is written to the record only when something needs it there.
//
// Any of these may use rax and change the flags.

#include <optional>

#include "vm/native/x86_64/gateway.h"

namespace mtvm::vm::native::x86_64 {

class Placer {
 public:
  Placer(Emitter& emit, const Gateway& gateway) : emit_(emit), gateway_(gateway) {}

  Context context;

  // What these hand out stays where it is until the next instruction begins.
  void begin_instruction();
  Gp word(unsigned index, Place wish = nowhere);
  Xmm unboxed(unsigned index);  // Its type must be known to be flonum.
  // A place for a result. It may be an operand's, unless that is among the registers to `keep`.
  Place take_word(Place wish, RegisterSet keep);
  Place take_double();
  // How often a value has lost its place. An exit that was made before that no longer finds it.
  [[nodiscard]] unsigned evictions() const { return evictions_; }

  // The register's bits, if it is a constant that fits in an instruction.
  [[nodiscard]] std::optional<std::int32_t> short_constant(unsigned index) const;
  // The slot's place, if it has one, now holds only this.
  void define(const Slot& slot);
  void define_constant(unsigned index, Value value);
  void copy(unsigned to, unsigned from, Place wish);
  // Applies `change` to the register's slot, and to those that are known to have the same value.
  void learn(unsigned index, const auto& change) {
    const Slot known = context[index];
    for (Slot& slot : context) {
      if (slot.index == index || (known.word != nowhere && slot.word == known.word)) change(slot);
    }
  }

  // It uses only `spare`, and changes nothing in the context.
  void write(const Mem& to, unsigned index, const Gp& spare);
  void store(RegisterSet registers);
  // Moves every value to where `wanted` has it. The context is then good only for its knowledge.
  void conform(const Context& wanted);
  [[nodiscard]] static bool needs_moves(const Context& from, const Context& wanted);

 private:
  // The places of one class.
  struct Pool {
    Place Slot::*kind;
    Place count;
    unsigned operands = 0;  // A bit for each that this instruction reads.
    unsigned results = 0;
    std::array<unsigned, double_places> last_use{};
  };

  Place take(Pool& pool, Place wish, RegisterSet keep);
  Place evict(Pool& pool);
  void note_use(Pool& pool, Place place);
  void load(const Gp& to, const Slot& slot);
  void load(const Xmm& to, const Slot& slot);
  void store(Slot& slot);
  void fill_places(const Context& wanted, Place Slot::*kind, const auto& register_at,
                   const auto& spare);

  Emitter& emit_;
  const Gateway& gateway_;
  Pool words_{&Slot::word, word_places};
  Pool doubles_{&Slot::unboxed, double_places};
  unsigned clock_ = 0;
  unsigned evictions_ = 0;
};

}  // namespace mtvm::vm::native::x86_64

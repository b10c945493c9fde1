#include "vm/native/x86_64/placer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "memory/check.h"

namespace mtvm::vm::native::x86_64 {
namespace {

constexpr RegisterSet all_registers = ~RegisterSet{0};

void move(Emitter& emit, const Gp& to, const Gp& from) { emit.mov(to, from); }
void move(Emitter& emit, const Xmm& to, const Xmm& from) { emit.movaps(to, from); }

}  // namespace

void Placer::begin_instruction() {
  words_.operands = words_.results = doubles_.operands = doubles_.results = 0;
}

void Placer::note_use(Pool& pool, Place place) {
  pool.operands |= 1U << place;
  pool.last_use[place] = ++clock_;
}

Gp Placer::word(unsigned index, Place wish) {
  if (context[index].word == nowhere) {
    const Place place = take(words_, wish, all_registers);
    load(word_register(place), context[index]);
    context[index].word = place;
  }
  note_use(words_, context[index].word);
  return word_register(context[index].word);
}

Xmm Placer::unboxed(unsigned index) {
  MTVM_CHECK(context[index].type == Type::flonum, "only a flonum is unboxed");
  if (context[index].unboxed == nowhere) {
    const Place place = take(doubles_, nowhere, all_registers);
    load(double_register(place), context[index]);
    context[index].unboxed = place;
  }
  note_use(doubles_, context[index].unboxed);
  return double_register(context[index].unboxed);
}

Place Placer::take_word(Place wish, RegisterSet keep) {
  const Place place = take(words_, wish, keep);
  words_.results |= 1U << place;
  // A constant operand is not read from its place, so the result may go there before an exit.
  for (Slot& slot : context) {
    if (slot.word != place || !slot.is_constant || (words_.operands >> place & 1) != 0) continue;
    slot.word = nowhere;
    ++evictions_;
  }
  return place;
}

Place Placer::take_double() {
  const Place place = take(doubles_, nowhere, all_registers);
  doubles_.results |= 1U << place;
  return place;
}

// The last places are tried first, which leaves the first ones for arguments.
Place Placer::take(Pool& pool, Place wish, RegisterSet keep) {
  unsigned free = ((1U << pool.count) - 1) & ~pool.results;
  for (const Slot& slot : context) {
    if (slot.*pool.kind != nowhere && (register_range(slot.index, 1) & ~keep) == 0) {
      free &= ~(1U << slot.*pool.kind);
    }
  }
  const Place place = wish != nowhere && (free >> wish & 1) != 0 ? wish
                      : free != 0 ? static_cast<Place>(std::bit_width(free) - 1)
                                  : evict(pool);
  pool.last_use[place] = ++clock_;
  return place;
}

Place Placer::evict(Pool& pool) {
  Place victim = nowhere;
  for (Place place = 0; place < pool.count; ++place) {
    const bool is_needed = ((pool.operands | pool.results) >> place & 1) != 0;
    if (!is_needed && (victim == nowhere || pool.last_use[place] < pool.last_use[victim])) {
      victim = place;
    }
  }
  for (Slot& slot : context) {
    if (slot.*pool.kind != victim) continue;
    if (!slot.is_constant && (slot.word == nowhere || slot.unboxed == nowhere)) store(slot);
    slot.*pool.kind = nowhere;
  }
  ++evictions_;
  return victim;
}

std::optional<std::int32_t> Placer::short_constant(unsigned index) const {
  const Slot slot = context.get(index);
  const auto bits = static_cast<std::int64_t>(slot.detail);
  if (!slot.is_constant || !std::in_range<std::int32_t>(bits)) return std::nullopt;
  return static_cast<std::int32_t>(bits);
}

void Placer::define(const Slot& slot) {
  for (Slot& other : context) {
    if (other.word == slot.word) other.word = nowhere;
  }
  context[slot.index] = slot;
  context[slot.index].is_stored = false;
}

void Placer::define_constant(unsigned index, Value value) {
  MTVM_CHECK(!value.is_pointer(), "code holds no heap address");
  define({.index = static_cast<std::uint8_t>(index),
          .type = type_by_tag(value),
          .is_constant = true,
          .detail = value.bits()});
}

void Placer::copy(unsigned to, unsigned from, Place wish) {
  if (to == from) return;
  if (!context[from].is_constant && context[from].unboxed == nowhere) word(from, wish);
  Slot slot = context[from];
  slot.index = static_cast<std::uint8_t>(to);
  slot.is_stored = false;
  context[to] = slot;
}

void Placer::load(const Gp& to, const Slot& slot) {
  if (slot.word != nowhere) {
    emit_.mov(to, word_register(slot.word));
  } else if (slot.is_constant) {
    emit_.mov(to, slot.detail);
  } else if (slot.is_stored) {
    emit_.mov(to, record_cell(slot.index));
  } else {
    emit_.movq(to, double_register(slot.unboxed));
    emit_.add(to, gateway_.flonum_bias);
    emit_.rol(to, Value::flonum_rotation);
  }
}

void Placer::load(const Xmm& to, const Slot& slot) {
  if (slot.is_constant) {
    emit_.mov(rax, std::bit_cast<std::uint64_t>(Value::from_bits(slot.detail).as_small_flonum()));
  } else {
    load(rax, slot);
    emit_.ror(rax, Value::flonum_rotation);
    emit_.sub(rax, gateway_.flonum_bias);
  }
  emit_.movq(to, rax);
}

void Placer::write(const Mem& to, unsigned index, const Gp& spare) {
  const Slot slot = context.get(index);
  if (slot.word != nowhere) {
    emit_.mov(to, word_register(slot.word));
  } else if (const std::optional<std::int32_t> constant = short_constant(index)) {
    emit_.mov(to, *constant);
  } else {
    load(spare, slot);
    emit_.mov(to, spare);
  }
}

void Placer::store(Slot& slot) {
  if (!slot.is_stored) write(record_cell(slot.index), slot.index, rax);
  slot.is_stored = true;
}

void Placer::store(RegisterSet registers) {
  for (Slot& slot : context) {
    if ((register_range(slot.index, 1) & registers) != 0) store(slot);
  }
}

bool Placer::needs_moves(const Context& from, const Context& wanted) {
  const auto must_store = [&](const Slot& slot) {
    return !slot.is_stored && wanted.get(slot.index).is_stored;
  };
  const auto must_move = [&](const Slot& slot) {
    const Slot now = from.get(slot.index);
    return (slot.word != nowhere && slot.word != now.word) ||
           (slot.unboxed != nowhere && slot.unboxed != now.unboxed);
  };
  return std::ranges::any_of(from, must_store) || std::ranges::any_of(wanted, must_move);
}

// Boxing comes first, while the doubles are still in their places, and the words move last, since
// doubles may be unboxed from them.
void Placer::conform(const Context& wanted) {
  for (Slot& slot : context) {
    const Slot goal = wanted.get(slot.index);
    if (goal.word != nowhere && slot.word == nowhere && !slot.is_stored && !slot.is_constant) {
      const bool is_free = std::ranges::find(context, goal.word, &Slot::word) == context.end();
      const Place place = is_free ? goal.word : context.free_place(&Slot::word);
      place == nowhere ? store(slot) : load(word_register(place), slot);
      slot.word = place;
    }
    if (goal.is_stored) store(slot);
  }
  fill_places(wanted, &Slot::unboxed, double_register, spare_double);
  fill_places(wanted, &Slot::word, word_register, rax);
}

void Placer::fill_places(const Context& wanted, Place Slot::*kind, const auto& register_at,
                         const auto& spare) {
  struct Move {
    Place to;
    Place from;  // `nowhere` stands for the spare register.
  };
  boost::container::static_vector<Move, double_places> moves;
  for (const Slot& goal : wanted) {
    const Place from = context.get(goal.index).*kind;
    if (goal.*kind != nowhere && from != nowhere && from != goal.*kind) {
      moves.push_back({goal.*kind, from});
    }
  }
  while (!moves.empty()) {
    auto ready = std::ranges::find_if(moves, [&](const Move& each) {
      return std::ranges::find(moves, each.to, &Move::from) == moves.end();
    });
    if (ready == moves.end()) {  // Only cycles are left.
      ready = moves.begin();
      move(emit_, spare, register_at(ready->to));
      std::ranges::find(moves, ready->to, &Move::from)->from = nowhere;
    }
    move(emit_, register_at(ready->to), ready->from == nowhere ? spare : register_at(ready->from));
    moves.erase(ready);
  }
  for (const Slot& goal : wanted) {
    const Slot now = context.get(goal.index);
    if (goal.*kind != nowhere && now.*kind == nowhere) load(register_at(goal.*kind), now);
  }
}

}  // namespace mtvm::vm::native::x86_64

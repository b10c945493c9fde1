#include "vm/native/context.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mtvm::vm::native {
namespace {

Type wider(Type type) {
  using enum Type;
  if (type == fixnum || type == flonum || type == character) return immediate;
  return type == vector || type == bytevector || type == record ? object : any;
}

bool shares_detail(const Slot& wide, const Slot& narrow) {
  return wide.detail == 0 || (!narrow.is_constant && wide.detail == narrow.detail);
}

}  // namespace

Type type_by_tag(Value value) {
  if (value.is_fixnum()) return Type::fixnum;
  if (value.is_small_flonum()) return Type::flonum;
  if (value.is_pair()) return Type::pair;
  if (value.is_procedure()) return Type::closure;
  if (value.is_object()) return Type::object;
  return value.is_character() ? Type::character : Type::immediate;
}

bool includes(Type wide, Type narrow) {
  return wide == Type::any || wide == narrow || wide == wider(narrow);
}

Slot Context::get(unsigned index) const {
  const auto found = std::ranges::find(slots_, index, &Slot::index);
  return found != slots_.end() ? *found : Slot{.index = static_cast<std::uint8_t>(index)};
}

Slot& Context::operator[](unsigned index) {
  const auto found = std::ranges::find(slots_, index, &Slot::index);
  if (found != slots_.end()) return *found;
  return slots_.emplace_back(Slot{.index = static_cast<std::uint8_t>(index)});
}

void Context::keep_only(RegisterSet live) {
  const auto is_dropped = [&](const Slot& slot) {
    return (live & register_range(slot.index, 1)) == 0 || slot.is_plain();
  };
  slots_.erase(std::remove_if(slots_.begin(), slots_.end(), is_dropped), slots_.end());
}

void Context::forget_places_and_pages() {
  for (Slot& slot : slots_) slot.word = slot.unboxed = nowhere;
  forget_heap_pages();
  is_code_mapped = false;
}

void Context::forget_heap_pages() {
  for (Slot& slot : slots_) slot.readable = slot.writable = 0;
}

Place Context::free_place(Place Slot::*kind) const {
  unsigned taken = 0;
  for (const Slot& slot : slots_) {
    if (slot.*kind != nowhere) taken |= 1U << slot.*kind;
  }
  const auto first = static_cast<Place>(std::countr_one(taken));
  return first < (kind == &Slot::word ? word_places : double_places) ? first : nowhere;
}

Context Context::generalized() const {
  Context general = *this;
  for (Slot& slot : general) {
    // The checks that this would save are not worth another version.
    if (slot.type == Type::immediate) slot.type = Type::any;
    if (slot.unboxed != nowhere) slot.word = nowhere;
    Place Slot::*const kind = slot.unboxed != nowhere ? &Slot::unboxed : &Slot::word;
    const bool is_shared =
        slot.*kind != nowhere && &*std::ranges::find(general, slot.*kind, kind) != &slot;
    if (is_shared || (slot.is_constant && slot.*kind == nowhere)) {
      slot.*kind = general.free_place(kind);
    }
    if (std::exchange(slot.is_constant, false)) slot.detail = 0;
    if (slot.*kind == nowhere) slot.is_stored = true;
  }
  return general;
}

bool Context::admits(const Context& other) const {
  return (!is_code_mapped || other.is_code_mapped) &&
         std::ranges::all_of(slots_, [&](const Slot& wide) {
           const Slot narrow = other.get(wide.index);
           return includes(wide.type, narrow.type) && shares_detail(wide, narrow) &&
                  (wide.readable & ~narrow.readable) == 0 &&
                  (wide.writable & ~narrow.writable) == 0;
         });
}

void Context::weaken_to(const Context& other) {
  is_code_mapped = is_code_mapped && other.is_code_mapped;
  for (Slot& slot : slots_) {
    const Slot theirs = other.get(slot.index);
    if (!includes(slot.type, theirs.type) || !shares_detail(slot, theirs)) slot.detail = 0;
    while (!includes(slot.type, theirs.type)) slot.type = wider(slot.type);
    slot.readable &= theirs.readable;
    slot.writable &= theirs.writable;
    if (slot.type != Type::flonum && std::exchange(slot.unboxed, nowhere) != nowhere) {
      slot.word = free_place(&Slot::word);
      slot.is_stored = slot.is_stored || slot.word == nowhere;
    }
  }
}

Context context_on_entry(unsigned argument_count) {
  Context context;
  for (unsigned index = 0; index <= argument_count && index < argument_places; ++index) {
    context[index].word = static_cast<Place>(index);
    context[index].is_stored = false;
  }
  // The caller has read the closure's header.
  context[argument_count].type = Type::closure;
  context[argument_count].readable = 1;
  return context;
}

Context context_on_return(unsigned result_register) {
  Context context;
  context[result_register].word = 0;
  context[result_register].is_stored = false;
  return context;
}

}  // namespace mtvm::vm::native

#include <utility>

#include "vm/machine.h"
#include "vm/native/x86_64/translator.h"

namespace mtvm::vm::native::x86_64 {

// Types

// Returns the condition that holds if the register has a type that its own bits show.
CondCode CodeTranslator::test_tag(unsigned index, Type type) {
  const Gp value = word(index);
  if (type == Type::character) {
    emit_.cmp(value.r8(), low_byte(Value::character(0)));
  } else if (type == Type::fixnum) {
    emit_.test(value.r8(), Value::tag_mask);
  } else {
    const Tag tag = type == Type::pair      ? Tag::pair
                    : type == Type::closure ? Tag::closure
                    : type == Type::flonum  ? Tag::flonum
                                            : Tag::object;
    emit_.lea(rax, x86::ptr(value, -static_cast<int>(tag)));
    emit_.test(x86::al, type == Type::flonum ? 0b11 : Value::tag_mask);
  }
  return CondCode::kZero;
}

void CodeTranslator::require(unsigned index, Type type, Reason reason) {
  if (includes(type, context_.get(index).type)) return;
  exit_if(x86::negateCond(test_tag(index, type)), reason);
  untagged_ = {emit_.offset(), index};
  learn_type(index, type);
}

// What contradicts the old type makes the code that follows dead, but it must stay consistent.
void CodeTranslator::learn_type(unsigned index, Type type, std::uint64_t detail) {
  places_.learn(index, [&](Slot& slot) {
    slot.type = type;
    slot.detail = detail;
    slot.is_constant = false;
    slot.unboxed = nowhere;
  });
}

CodeTranslator::Flow CodeTranslator::branch_on_tag(Type type) {
  const Slot slot = context_.get(instruction_.a);
  if (slot.type == type || slot.is_constant || !can_overlap(slot.type, type)) {
    return branch_on(slot.type == type);
  }
  return branch(test_tag(slot.index, type), [&] { learn_type(slot.index, type); });
}

CodeTranslator::Flow CodeTranslator::branch_on_symbol() {
  const Slot slot = context_.get(instruction_.a);
  if (slot.is_constant) return branch_on(Value::from_bits(slot.detail).is_symbol());
  if (!includes(slot.type, Type::immediate)) return branch_on(false);
  emit_.cmp(word(slot.index).r8(), low_byte(Value::symbol({})));
  return branch(CondCode::kEqual, [&] { learn_type(slot.index, Type::immediate); });
}

CodeTranslator::Flow CodeTranslator::branch_on_header(Type type, std::uint64_t detail) {
  const Slot slot = context_.get(instruction_.a);
  if (!can_overlap(slot.type, Type::object)) return branch_on(false);
  if (slot.type == Type::any) {
    const CondCode is_object = test_tag(slot.index, Type::object);
    const bool jumps = instruction_.d == 0;
    const Context before = context_;
    branch_away(x86::negateCond(is_object), jumps ? address_ + instruction_.offset : next_address(),
                note_.outcomes[jumps ? 1 : 0]);
    context_ = before;
    untagged_ = {emit_.offset(), slot.index};
    learn_type(slot.index, Type::object);
  }
  const bool is_decided = !includes(slot.type, Type::object) &&
                          (slot.type != Type::record || type != Type::record || slot.detail != 0);
  if (is_decided) {
    cell(slot.index, header_displacement, Access::read);
    return branch_on(slot.type == type && slot.detail == detail);
  }
  return branch(test_header(slot.index, type, detail),
                [&] { learn_type(slot.index, type, detail); });
}

CodeTranslator::Flow CodeTranslator::branch_on_same(unsigned index, Value constant) {
  const Slot slot = context_.get(index);
  if (slot.is_constant) return branch_on(slot.detail == constant.bits());
  if (!includes(slot.type, type_by_tag(constant))) return branch_on(false);
  const Gp value = word(index);
  if (const auto bits = static_cast<std::int64_t>(constant.bits()); std::in_range<int>(bits)) {
    emit_.cmp(value, bits);
  } else {
    emit_.mov(rax, bits);
    emit_.cmp(value, rax);
  }
  return branch(CondCode::kEqual);
}

CodeTranslator::Flow CodeTranslator::branch_on_same() {
  const Slot left = context_.get(instruction_.a);
  const Slot right = context_.get(instruction_.b);
  if (right.is_constant) return branch_on_same(left.index, Value::from_bits(right.detail));
  if (left.is_constant) return branch_on_same(right.index, Value::from_bits(left.detail));
  const Gp first = word(left.index);
  emit_.cmp(first, word(right.index));
  return branch(CondCode::kEqual);
}

// Unless the step would look inside them, they are equivalent only if they are the same.
CodeTranslator::Flow CodeTranslator::branch_on_equivalent() {
  const Slot left = context_.get(instruction_.a);
  const Slot right = context_.get(instruction_.b);
  if (includes(Type::immediate, left.type) || includes(Type::immediate, right.type)) {
    return branch_on_same();
  }
  const Gp first = word(left.index);
  const Gp second = word(right.index);
  if (instruction_.opcode == Opcode::IfAlike) {
    emit_.mov(x86::eax, first.r32());
    emit_.and_(x86::eax, second.r32());
    emit_.test(x86::al, 1);
    exit_if(CondCode::kNotZero, Reason::hard_case);
  } else if (can_overlap(left.type, Type::object)) {
    exit_if(test_tag(left.index, Type::object), Reason::hard_case);
  }
  return branch_on_same();
}

CodeTranslator::Flow CodeTranslator::character_code() {
  const Gp character = word(instruction_.b);
  const Place result = take_result();
  require(instruction_.b, Type::character);
  // The low byte's top three bits are zero, so they become the fixnum's tag.
  static_assert(low_byte(Value::character(0)) >> (Value::payload_shift - Value::tag_bits) == 0);
  emit_.mov(word_register(result), character);
  emit_.shr(word_register(result), Value::payload_shift - Value::tag_bits);
  return define_result(result, Type::fixnum);
}

// Pages

// It may use rax.
Mem CodeTranslator::table_entry(const std::uintptr_t* entry) {
  const std::intptr_t distance =
      reinterpret_cast<std::intptr_t>(entry) -
      reinterpret_cast<std::intptr_t>(workshop_.machine.heap().pager().table<Access::read>());
  if (std::in_range<std::int32_t>(distance)) {
    return x86::qword_ptr(heap_table_register, static_cast<std::int32_t>(distance));
  }
  emit_.mov(rax, entry);
  return x86::qword_ptr(rax);
}

// Translates the heap address that is in rax, and returns the condition of a miss. While every
// frame is at home the entry is only compared with what it should be, so that the access need not
// wait for the table.
CondCode CodeTranslator::test_page(Access access) {
  const memory::Pager& pager = workshop_.machine.heap().pager();
  emit_.shr(rax, pager.page_shift());
  Mem entry = x86::qword_ptr(heap_table_register, rax, 3);
  if (access == Access::write) {
    const std::intptr_t distance = reinterpret_cast<std::intptr_t>(pager.table<Access::write>()) -
                                   reinterpret_cast<std::intptr_t>(pager.table<Access::read>());
    if (std::in_range<std::int32_t>(distance)) {
      entry.setOffset(distance);
    } else {
      emit_.add(rax, gateway_.write_table_index);
    }
  }
  if (workshop_.heap_home != 0) {
    emit_.cmp(heap_entry_register, entry);
    return CondCode::kNotEqual;
  }
  context_.forget_heap_pages();
  for (OpenExit& open : open_exits_) open.is_stale = catalogue_[open.id].reason >= Reason::cold;
  emit_.mov(heap_entry_register, entry);
  emit_.test(heap_entry_register, heap_entry_register);
  return CondCode::kZero;
}

// The register is known to be a pointer. An object may go on to another page at any granule.
Mem CodeTranslator::cell(unsigned index, std::int32_t displacement, Access access) {
  const Gp pointer = word(index);
  const auto granule = static_cast<std::uint32_t>(displacement + Value::tag_mask) / granule_size;
  const auto bit = static_cast<Granules>(granule < 8 ? 1U << granule : 0);
  const Slot slot = context_.get(index);
  if (((access == Access::read ? slot.readable : slot.writable) & bit) == 0) {
    if (granule != 0) {
      emit_.lea(rax, x86::ptr(pointer, displacement));
    } else if (untagged_ != std::pair{emit_.offset(), index}) {
      emit_.mov(rax, pointer);
    }
    require_page(access);
    places_.learn(index, [&](Slot& each) {
      each.readable |= bit;
      if (access == Access::write) each.writable |= bit;
    });
  }
  return x86::qword_ptr(heap_entry_register, pointer, 0, displacement);
}

// Objects

CondCode CodeTranslator::test_header(unsigned index, Type type, std::uint64_t detail) {
  const Mem header = cell(index, header_displacement, Access::read);
  if (type == Type::record) {
    emit_.mov(rax, detail);
    emit_.cmp(rax, header);
  } else {
    emit_.cmp(header.cloneResized(1),
              low_byte(type == Type::vector ? Kind::vector : Kind::bytevector));
  }
  return CondCode::kEqual;
}

// The step reads the header, so its page must be mapped even if the type is known.
void CodeTranslator::require_object(unsigned index, Type type, std::uint64_t detail) {
  require(index, Type::object);
  cell(index, header_displacement, Access::read);
  if (context_[index].type == type && context_[index].detail == detail) return;
  exit_if(x86::negateCond(test_header(index, type, detail)));
  learn_type(index, type, detail);
}

void CodeTranslator::require_kind(unsigned index, Kind kind) {
  if (kind != Kind::narrow_string) {
    return require_object(index, kind == Kind::vector ? Type::vector : Type::bytevector);
  }
  require(index, Type::object);
  emit_.cmp(cell(index, header_displacement, Access::read).cloneResized(1), low_byte(kind));
  exit_if(CondCode::kNotEqual, Reason::hard_case);
}

CodeTranslator::Flow CodeTranslator::load(std::int32_t displacement) {
  const Mem source = cell(instruction_.b, displacement, Access::read);
  const Place result = take_result();
  emit_.mov(word_register(result), source);
  return define_result(result);
}

CodeTranslator::Flow CodeTranslator::load_through(std::int32_t first, std::int32_t second) {
  require(instruction_.b, Type::pair);
  emit_.mov(rdx, cell(instruction_.b, first, Access::read));
  emit_.lea(rax, x86::ptr(rdx, -static_cast<int>(Tag::pair)));
  emit_.test(x86::al, Value::tag_mask);
  exit_if(CondCode::kNotZero);
  require_page(Access::read);
  const Place result = take_result();
  emit_.mov(word_register(result), x86::qword_ptr(heap_entry_register, rdx, 0, second));
  return define_result(result);
}

// This is Heap::overwrite, but for the remembering itself, which C++ does later.
CodeTranslator::Flow CodeTranslator::store(unsigned object, unsigned value,
                                           const std::function<Mem()>& find_cell) {
  const Type type = context_.get(value).type;
  if (includes(Type::immediate, type)) {
    places_.write(find_cell(), value, rax);
    return Flow::next;
  }
  const Gp pointer = word(object);
  const Gp stored = word(value);
  const Mem target = find_cell();
  const Label plain = emit_.newLabel();
  const Label young_in_old = emit_.newLabel();
  emit_.cmp(pointer, gateway_.old_start);
  emit_.short_().jb(plain);
  if (type == Type::any) {
    emit_.test(stored.r8(), 1);
    emit_.short_().jz(plain);
  }
  emit_.cmp(stored, gateway_.old_start);
  emit_.jb(young_in_old);
  emit_.bind(plain);
  emit_.mov(target, stored);

  rare_paths_.emplace_back([=, this, is_full = exit_label(Reason::unusual)] {
    emit_.bind(young_in_old);
    remember_unless_young(target, plain, is_full, rax, [&] {
      emit_.lea(rdx, x86::ptr(x86::gpq(target.indexId()), target.offsetLo32()));
      emit_.mov(x86::qword_ptr(rax), rdx);
    });
  });
  return Flow::next;
}

// A cell that holds a young object is remembered already. `write_address` puts the cell's address
// where `spare` points.
void CodeTranslator::remember_unless_young(const Mem& cell, const Label& plain,
                                           const Label& is_full, const Gp& spare,
                                           const std::function<void()>& write_address) {
  const Label remember = emit_.newLabel();
  emit_.mov(spare, cell);
  emit_.test(spare.r8(), 1);
  emit_.short_().jz(remember);
  emit_.cmp(spare, gateway_.old_start);
  emit_.jb(plain);
  emit_.bind(remember);
  emit_.mov(spare, near(&exchange_.next_remembered));
  emit_.cmp(spare, near(&exchange_.remembered_end));
  emit_.jae(is_full);
  write_address();
  emit_.add(spare, sizeof(std::uint64_t));
  emit_.mov(near(&exchange_.next_remembered), spare);
  emit_.jmp(plain);
}

// The header's kind ends in three zero bits for a vector, so a shift makes the length a fixnum.
static_assert(low_byte(Kind::vector) >> (Header::length_shift - Value::tag_bits) == 0);

// The result needs rdx.
Mem CodeTranslator::array_element(unsigned object, unsigned index, Kind kind, Access access) {
  const Gp array = word(object);
  const Gp position = word(index);
  require(index, Type::fixnum);
  require_kind(object, kind);
  emit_.mov(rax, cell(object, header_displacement, Access::read));
  // The comparisons are unsigned, so that a negative index is out of range.
  if (kind == Kind::vector) {
    emit_.shr(rax, Header::length_shift - Value::tag_bits);
    emit_.cmp(position, rax);
    emit_.lea(rdx, x86::ptr(array, position, 0, payload_displacement));
  } else {
    emit_.shr(rax, Header::length_shift);
    emit_.mov(rdx, position);
    emit_.shr(rdx, Value::tag_bits);
    emit_.cmp(rdx, rax);
    emit_.lea(rdx, x86::ptr(array, rdx, 0, payload_displacement));
  }
  exit_if(CondCode::kAE);
  emit_.mov(rax, rdx);
  require_page(access);
  return x86::qword_ptr(heap_entry_register, rdx);
}

Mem CodeTranslator::vector_element_at(unsigned object, Access access) {
  const auto index = static_cast<std::uint64_t>(instruction_.immediate().as_fixnum());
  require_object(object, Type::vector);
  const Mem header = cell(object, header_displacement, Access::read);
  const std::uint64_t too_short = Header{Kind::vector, index}.cell().bits();
  if (std::in_range<std::int32_t>(too_short)) {
    emit_.cmp(header, too_short);
  } else {
    emit_.mov(rax, too_short);
    emit_.cmp(header, rax);
  }
  exit_if(CondCode::kBE);
  return cell(object, payload_displacement + instruction_.wide(), access);
}

CodeTranslator::Flow CodeTranslator::load_element(Kind kind) {
  const Mem element = instruction_.opcode == Opcode::VectorRefAt
                          ? vector_element_at(instruction_.b, Access::read)
                          : array_element(instruction_.b, instruction_.c, kind, Access::read);
  const Place place = take_result();
  const Gp result = word_register(place);
  if (kind == Kind::vector) {
    emit_.mov(result, element);
    return define_result(place);
  }
  const bool is_string = kind == Kind::narrow_string;
  emit_.movzx(result.r32(), element.cloneResized(1));
  emit_.shl(result.r32(), is_string ? Value::payload_shift : Value::tag_bits);
  if (is_string) emit_.or_(result.r32(), low_byte(Value::character(0)));
  return define_result(place, is_string ? Type::character : Type::fixnum);
}

CodeTranslator::Flow CodeTranslator::store_byte() {
  const Gp value = word(instruction_.c);
  emit_.test(value, static_cast<std::int64_t>(~Value::fixnum(0xff).bits()));
  exit_if(CondCode::kNotZero);
  const Mem element =
      array_element(instruction_.a, instruction_.b, Kind::bytevector, Access::write);
  emit_.mov(x86::eax, value.r32());
  emit_.shr(x86::eax, Value::tag_bits);
  emit_.mov(element.cloneResized(1), x86::al);
  return Flow::next;
}

CodeTranslator::Flow CodeTranslator::length(Kind kind) {
  require_kind(instruction_.b, kind);
  const Mem header = cell(instruction_.b, header_displacement, Access::read);
  const Place place = take_result();
  const Gp result = word_register(place);
  emit_.mov(result, header);
  emit_.shr(result, Header::length_shift - Value::tag_bits);
  if (kind != Kind::vector) emit_.and_(result, static_cast<std::int64_t>(~Value::tag_mask));
  return define_result(place, Type::fixnum);
}

// The allocation limit is within one page, which is mapped for writing. `fill` may use rdx.
CodeTranslator::Flow CodeTranslator::allocate(std::uint64_t bytes, Tag tag, Type type,
                                              std::uint64_t detail,
                                              const std::function<void(const Mem&)>& fill) {
  const Place result = take_result();
  if (bytes > granule_size) {
    emit_.lea(rax, x86::ptr(nursery_top_register, static_cast<std::int32_t>(bytes - granule_size)));
  }
  emit_.cmp(bytes > granule_size ? rax : nursery_top_register, near(&exchange_.allocation_limit));
  exit_if(CondCode::kAE);
  use_allocation_page();
  fill(x86::qword_ptr(heap_entry_register, nursery_top_register));
  emit_.lea(word_register(result), x86::ptr(nursery_top_register, static_cast<int>(tag)));
  emit_.add(nursery_top_register, bytes);
  define_result(result, type, detail);
  Slot& slot = context_[instruction_.a];
  slot.readable = slot.writable = static_cast<Granules>(registers_below(bytes / granule_size));
  return Flow::next;
}

void CodeTranslator::use_allocation_page() {
  if (workshop_.heap_home != 0) return;
  context_.forget_heap_pages();
  emit_.mov(heap_entry_register, near(&exchange_.allocation_entry));
}

CodeTranslator::Flow CodeTranslator::cons() {
  return allocate(granule_size, Tag::pair, Type::pair, 0, [&](const Mem& start) {
    places_.write(start, instruction_.b, rdx);
    places_.write(start.cloneAdjusted(cell_size), instruction_.c, rdx);
  });
}

CodeTranslator::Flow CodeTranslator::make() {
  const Header header{site_->words[1].data()};
  const Type type = header.is(Kind::closure)                             ? Type::closure
                    : header.is(Kind::record) || header.is(Kind::values) ? Type::record
                    : header.is(Kind::vector)                            ? Type::vector
                                                                         : Type::object;
  const std::uint64_t detail = type == Type::closure  ? static_cast<std::uint32_t>(header.code())
                               : type == Type::record ? header.cell().bits()
                                                      : 0;
  const auto tag = static_cast<Tag>(instruction_.b);
  return allocate(header.size_in_bytes(), tag, type, detail, [&](const Mem& start) {
    emit_.mov(rdx, header.cell().bits());
    emit_.mov(start, rdx);
    for (unsigned index = 0; index < instruction_.c; ++index) {
      places_.write(start.cloneAdjusted((1 + index) * cell_size),
                    site_->words[2].listed_register(index), rdx);
    }
  });
}

// Global variables

// The result needs rax.
Mem CodeTranslator::global_cell(Access access) {
  const memory::Pager& pager = workshop_.machine.symbols().pager();
  const std::uint32_t address = instruction_.address();
  const auto* table =
      access == Access::read ? pager.table<Access::read>() : pager.table<Access::write>();
  emit_.mov(rax, table_entry(table + (address >> pager.page_shift())));
  emit_.test(rax, rax);
  exit_if(CondCode::kZero);
  if (std::in_range<std::int32_t>(address)) {
    return x86::qword_ptr(rax, static_cast<std::int32_t>(address));
  }
  emit_.mov(x86::edx, address);
  emit_.add(rax, rdx);
  return x86::qword_ptr(rax);
}

CodeTranslator::Flow CodeTranslator::load_global() {
  // The instruction reads no register, so no exit needs what was in this place.
  const Place result = take_result();
  emit_.mov(word_register(result), global_cell(Access::read));
  emit_.cmp(word_register(result), Value::unbound().bits());
  exit_if(CondCode::kEqual);
  return define_result(result);
}

CodeTranslator::Flow CodeTranslator::store_global() {
  const bool may_be_young = !includes(Type::immediate, context_.get(instruction_.a).type);
  if (may_be_young) word(instruction_.a);
  const Mem target = global_cell(Access::write);
  if (instruction_.b == 0) {
    emit_.cmp(target, Value::unbound().bits());
    exit_if(CondCode::kEqual);
  }
  if (may_be_young) {
    const Gp value = word(instruction_.a);
    const Label plain = emit_.newLabel();
    const Label young = emit_.newLabel();
    emit_.test(value.r8(), 1);
    emit_.short_().jz(plain);
    emit_.cmp(value, gateway_.old_start);
    emit_.jb(young);
    emit_.bind(plain);
    const std::uint32_t marked = instruction_.address() + Exchange::global_mark;
    rare_paths_.emplace_back([=, this, is_full = exit_label(Reason::unusual)] {
      emit_.bind(young);
      remember_unless_young(target, plain, is_full, rdx, [&] {
        emit_.mov(x86::qword_ptr(rdx), 0);
        emit_.mov(x86::dword_ptr(rdx), marked);
      });
    });
  }
  places_.write(target, instruction_.a, rdx);
  return Flow::next;
}

}  // namespace mtvm::vm::native::x86_64

// The common cases of the primitives that declare a Shortcut, and of a few intrinsics. A loop here
// changes nothing until it ends, so that at any turn it can leave the whole call to the primitive.

#include "vm/native/x86_64/translator.h"

namespace mtvm::vm::native::x86_64 {
namespace {

// A longer list may be circular, and Ctrl-C must not wait for it.
constexpr std::int32_t most_turns = 1 << 20;

}  // namespace

std::optional<CodeTranslator::Flow> CodeTranslator::take_shortcut(const Primitive& primitive) {
  if (primitive.intrinsic == Intrinsic::is_record) return test_local_record();
  if (primitive.intrinsic == Intrinsic::record_ref) return access_local_record(false);
  if (primitive.intrinsic == Intrinsic::record_set) return access_local_record(true);
  if (instruction_.opcode == Opcode::Primitive1) return unary_shortcut(primitive);
  if (instruction_.opcode == Opcode::Primitive2) return binary_shortcut(primitive);
  if (instruction_.opcode == Opcode::Primitive3) return ternary_shortcut(primitive);
  return std::nullopt;
}

std::optional<CodeTranslator::Flow> CodeTranslator::unary_shortcut(const Primitive& primitive) {
  const unsigned operand = instruction_.b;
  if (primitive.intrinsic == Intrinsic::subtract) return negate(false);
  switch (primitive.shortcut) {
    case Shortcut::length: return list_length();
    case Shortcut::reverse: return copy_list(true);
    case Shortcut::absolute: return negate(true);
    case Shortcut::square_root: return take_root_or_convert(true);
    case Shortcut::to_inexact: return take_root_or_convert(false);
    case Shortcut::accepts_integers: return test_integer();
    case Shortcut::is_string: return test_string();
    case Shortcut::bytevector_length: return length(Kind::bytevector);
    case Shortcut::square:
      if (require_number({operand}, 0) == Type::any) return std::nullopt;
      return arithmetic(Opcode::Multiply, operand, {operand});
    case Shortcut::is_odd:
      require(operand, Type::fixnum, Reason::hard_case);
      emit_.test(word(operand).r8(), Value::fixnum(1).bits());
      return define_truth(CondCode::kNotZero);
    case Shortcut::is_boolean:
      emit_.cmp(word(operand).r8(), low_byte(Value::boolean(false)));
      return define_truth(CondCode::kEqual);
    case Shortcut::bits_not: {
      require(operand, Type::fixnum, Reason::hard_case);
      const Gp value = word(operand);
      const Place result = take_result();
      emit_.mov(word_register(result), value);
      emit_.xor_(word_register(result), static_cast<std::int64_t>(Value::fixnum(-1).bits()));
      return define_result(result, Type::fixnum);
    }
    case Shortcut::to_character: {
      constexpr std::int64_t first_surrogate = 0xd800;
      require(operand, Type::fixnum, Reason::hard_case);
      const Gp value = word(operand);
      const Place result = take_result();
      emit_.cmp(value, Value::fixnum(first_surrogate).bits());
      exit_if(CondCode::kAE, Reason::hard_case);
      emit_.mov(word_register(result), value);
      emit_.shl(word_register(result), Value::payload_shift - Value::tag_bits);
      emit_.or_(word_register(result), low_byte(Value::character(0)));
      return define_result(result, Type::character);
    }
    default: return std::nullopt;
  }
}

std::optional<CodeTranslator::Flow> CodeTranslator::binary_shortcut(const Primitive& primitive) {
  if (primitive.intrinsic == Intrinsic::append) return copy_list(false);
  switch (primitive.shortcut) {
    case Shortcut::find_identical: return search_list(false, false);
    case Shortcut::find_alike: return search_list(false, true);
    case Shortcut::look_up_identical: return search_list(true, false);
    case Shortcut::look_up_alike: return search_list(true, true);
    case Shortcut::list_tail: return skip_pairs(false);
    case Shortcut::list_ref: return skip_pairs(true);
    case Shortcut::minimum: return combine_fixnums(x86::Inst::kIdCmovg, true);
    case Shortcut::maximum: return combine_fixnums(x86::Inst::kIdCmovl, true);
    case Shortcut::bits_and: return combine_fixnums(x86::Inst::kIdAnd, false);
    case Shortcut::bits_or: return combine_fixnums(x86::Inst::kIdOr, false);
    case Shortcut::bits_xor: return combine_fixnums(x86::Inst::kIdXor, false);
    case Shortcut::shift: return shift();
    case Shortcut::character_less: return compare_characters(CondCode::kL);
    case Shortcut::character_greater: return compare_characters(CondCode::kG);
    case Shortcut::character_at_most: return compare_characters(CondCode::kLE);
    case Shortcut::character_at_least: return compare_characters(CondCode::kGE);
    default: return std::nullopt;
  }
}

std::optional<CodeTranslator::Flow> CodeTranslator::ternary_shortcut(const Primitive& primitive) {
  const bool chooses =
      primitive.shortcut == Shortcut::minimum || primitive.shortcut == Shortcut::maximum;
  const std::optional<CondCode> order = [&]() -> std::optional<CondCode> {
    switch (primitive.intrinsic) {
      case Intrinsic::less: return CondCode::kL;
      case Intrinsic::at_most: return CondCode::kLE;
      case Intrinsic::equal: return CondCode::kEqual;
      default: return std::nullopt;
    }
  }();
  if (!chooses && !order) return std::nullopt;
  const std::array operands{instruction_.b, instruction_.c, instruction_.d};
  for (const unsigned operand : operands) require(operand, Type::fixnum, Reason::hard_case);
  const std::array numbers{word(operands[0]), word(operands[1]), word(operands[2])};
  if (order) {
    emit_.cmp(numbers[0], numbers[1]);
    emit_.set(*order, x86::al);
    emit_.cmp(numbers[1], numbers[2]);
    emit_.set(*order, x86::dl);
    emit_.test(x86::al, x86::dl);
    return define_truth(CondCode::kNotZero);
  }
  const Place place = take_result();
  emit_.mov(rax, numbers[0]);
  for (const Gp& other : std::span{numbers}.subspan(1)) {
    emit_.cmp(rax, other);
    emit_.cmov(primitive.shortcut == Shortcut::minimum ? CondCode::kG : CondCode::kL, rax, other);
  }
  emit_.mov(word_register(place), rax);
  return define_result(place, Type::fixnum);
}

// If the next instruction only tests the result, the two become one branch.
CodeTranslator::Flow CodeTranslator::define_truth(CondCode test) {
  const unsigned result = instruction_.a;
  const CodeAddress next = next_address();
  const Decoded& user = graph_[next];
  if (user.words[0].opcode == Opcode::IfFalse && user.words[0].a == result &&
      ((graph_[next + 1].live | graph_[next + user.words[0].offset].live) &
       only_register(result)) == 0) {
    begin_at(next);
    note_ = workshop_.notebook[next];
    return branch(x86::negateCond(test));
  }
  emit_.mov(x86::edx, Value::boolean(false).bits());
  emit_.mov(x86::eax, Value::boolean(true).bits());
  emit_.cmov(test, x86::edx, x86::eax);
  const Place place = take_result();
  emit_.mov(word_register(place), rdx);
  return define_result(place, Type::immediate);
}

// Lists

// A place that is no operand's, for this instruction alone.
Gp CodeTranslator::take_spare() { return word_register(places_.take_word(nowhere, ~0ULL)); }

// Afterwards `part_of` may be used on it.
void CodeTranslator::require_pair_in(const Gp& value, const Label& otherwise) {
  emit_.lea(rax, x86::ptr(value, car_displacement));
  emit_.test(x86::al, Value::tag_mask);
  emit_.jnz(otherwise);
  require_page(Access::read);
}

Mem CodeTranslator::part_of(const Gp& pointer, std::int32_t displacement) {
  return x86::qword_ptr(heap_entry_register, pointer, 0, displacement);
}

// `visit` must not change `heap_entry_register`, and must exit if the list is too long.
void CodeTranslator::walk_list(const Gp& cursor, const std::function<void()>& visit) {
  const Label turn = emit_.newLabel();
  const Label end = emit_.newLabel();
  emit_.cmp(cursor, Value::null().bits());
  emit_.je(end);
  emit_.bind(turn);
  require_pair_in(cursor, exit_label(Reason::unusual));
  visit();
  emit_.mov(cursor, part_of(cursor, cdr_displacement));
  emit_.cmp(cursor, Value::null().bits());
  emit_.jne(turn);
  emit_.bind(end);
}

CodeTranslator::Flow CodeTranslator::search_list(bool looks_up, bool needs_immediate_key) {
  const Gp key = word(instruction_.b);
  const Gp list = word(instruction_.c);
  const Place place = places_.take_word(wished_place(), ~0ULL);
  const Gp result = word_register(place);
  const Gp cursor = looks_up ? take_spare() : result;
  if (needs_immediate_key && !includes(Type::immediate, context_.get(instruction_.b).type)) {
    emit_.test(key.r8(), 1);
    exit_if(CondCode::kNotZero, Reason::hard_case);
  }
  const Label turn = emit_.newLabel();
  const Label end = emit_.newLabel();
  const Label found = emit_.newLabel();
  emit_.mov(cursor, list);
  emit_.mov(x86::edx, most_turns);
  emit_.bind(turn);
  require_pair_in(cursor, end);
  if (looks_up) {
    emit_.mov(result, part_of(cursor, car_displacement));
    emit_.mov(cursor, part_of(cursor, cdr_displacement));
    require_pair_in(result, exit_label(Reason::unusual));
  }
  emit_.cmp(key, part_of(result, car_displacement));
  emit_.je(found);
  if (!looks_up) emit_.mov(cursor, part_of(cursor, cdr_displacement));
  emit_.dec(x86::edx);
  emit_.jnz(turn);
  emit_.jmp(exit_label(Reason::unusual));
  emit_.bind(end);
  emit_.cmp(cursor, Value::null().bits());
  exit_if(CondCode::kNotEqual);
  emit_.mov(result, Value::boolean(false).bits());
  emit_.bind(found);
  return define_result(place);
}

CodeTranslator::Flow CodeTranslator::list_length() {
  const Gp list = word(instruction_.b);
  const Place place = places_.take_word(wished_place(), ~0ULL);
  const Gp length = word_register(place);
  emit_.mov(rdx, list);
  emit_.mov(length, 0);
  walk_list(rdx, [&] {
    emit_.add(length, Value::fixnum(1).bits());
    emit_.cmp(length, Value::fixnum(most_turns).bits());
    exit_if(CondCode::kAE);
  });
  return define_result(place, Type::fixnum);
}

CodeTranslator::Flow CodeTranslator::skip_pairs(bool takes_element) {
  const Gp list = word(instruction_.b);
  const Gp count = word(instruction_.c);
  const Place place = places_.take_word(wished_place(), ~0ULL);
  const Gp cursor = word_register(place);
  require(instruction_.c, Type::fixnum);
  emit_.cmp(count, Value::fixnum(most_turns).bits());
  exit_if(CondCode::kAE);
  const Label turn = emit_.newLabel();
  const Label test = emit_.newLabel();
  emit_.mov(cursor, list);
  emit_.mov(rdx, count);
  emit_.jmp(test);
  emit_.bind(turn);
  require_pair_in(cursor, exit_label(Reason::unusual));
  emit_.mov(cursor, part_of(cursor, cdr_displacement));
  emit_.bind(test);
  emit_.sub(x86::edx, Value::fixnum(1).bits());
  emit_.jae(turn);
  if (takes_element) {
    require_pair_in(cursor, exit_label(Reason::unusual));
    emit_.mov(cursor, part_of(cursor, car_displacement));
  }
  return define_result(place);
}

// For `reverse`, and `append` of two lists. The new pairs lie as the primitive would put them, and
// are not allocated until the nursery's top moves past them.
CodeTranslator::Flow CodeTranslator::copy_list(bool reverses) {
  const Gp list = word(instruction_.b);
  const asmjit::Operand tail =
      reverses ? asmjit::Imm(Value::null().bits()) : word_or_constant(instruction_.c);
  const Place place = places_.take_word(wished_place(), ~0ULL);
  const Gp result = word_register(place);
  const Gp cursor = take_spare();
  const Label turn = emit_.newLabel();
  const Label end = emit_.newLabel();
  emit_.emit(x86::Inst::kIdMov, result, tail);
  emit_.cmp(list, Value::null().bits());
  emit_.je(end);
  emit_.mov(cursor, list);
  emit_.mov(rdx, nursery_top_register);
  emit_.bind(turn);
  require_pair_in(cursor, exit_label(Reason::unusual));
  emit_.cmp(rdx, near(&exchange_.allocation_limit));
  exit_if(CondCode::kAE);
  emit_.mov(rax, part_of(cursor, car_displacement));
  emit_.mov(cursor, part_of(cursor, cdr_displacement));
  use_allocation_page();
  emit_.mov(part_of(rdx, 0), rax);
  if (!reverses) emit_.lea(result, x86::ptr(rdx, granule_size - car_displacement));
  emit_.mov(part_of(rdx, cell_size), result);
  if (reverses) emit_.lea(result, x86::ptr(rdx, -car_displacement));
  emit_.add(rdx, granule_size);
  emit_.cmp(cursor, Value::null().bits());
  emit_.jne(turn);
  if (!reverses) {
    emit_.emit(x86::Inst::kIdMov, part_of(rdx, -static_cast<int>(cell_size)), tail);
    emit_.lea(result, x86::ptr(nursery_top_register, -car_displacement));
  }
  emit_.mov(nursery_top_register, rdx);
  emit_.bind(end);
  return define_result(place);
}

// Instances of a record type that is defined in a procedure, and so is not a constant

// Turns the header in rdx into its record type, if it has one. Otherwise rdx is no value at all.
void CodeTranslator::find_record_type() {
  const Label done = emit_.newLabel();
  emit_.cmp(x86::dl, low_byte(Kind::record));
  emit_.short_().jne(done);
  emit_.shr(rdx, 32);
  emit_.shl(rdx, Value::payload_shift);
  emit_.or_(rdx, low_byte(Value::record_type({})));
  emit_.bind(done);
}

CodeTranslator::Flow CodeTranslator::test_local_record() {
  const Gp type = word(instruction_.c);
  load_header_if_object(instruction_.b);
  find_record_type();
  emit_.cmp(rdx, type);
  return define_truth(CondCode::kEqual);
}

std::optional<CodeTranslator::Flow> CodeTranslator::access_local_record(bool stores) {
  // The setter has four arguments, which lie in a row.
  const unsigned object = instruction_.b;
  const unsigned type = stores ? object + 1 : instruction_.c;
  const Number index = number_in(stores ? object + 2 : instruction_.d);
  if (index.index) return std::nullopt;
  const auto displacement = static_cast<std::int32_t>(payload_displacement + index.constant.bits());
  // The compiler has taken the index from the type's definition, so it is in range.
  const auto require_instance = [&] {
    const Gp expected = word(type);
    require(object, Type::object);
    emit_.mov(rdx, cell(object, header_displacement, Access::read));
    find_record_type();
    emit_.cmp(rdx, expected);
    exit_if(CondCode::kNotEqual);
  };
  if (!stores) {
    require_instance();
    return load(displacement);
  }
  store(object, object + 3, [&] {
    require_instance();
    return cell(object, displacement, Access::write);
  });
  places_.define_constant(instruction_.a, Value::unspecified());
  return Flow::next;
}

// Numbers and characters

std::optional<CodeTranslator::Flow> CodeTranslator::negate(bool only_if_negative) {
  const Type type = require_number({instruction_.b}, 0);
  if (type == Type::any) return std::nullopt;
  if (type == Type::flonum) {
    const Xmm number = places_.unboxed(instruction_.b);
    const Place place = places_.take_double();
    constexpr int sign_bit = 63;
    emit_.ucomisd(number, number);
    exit_if(CondCode::kP, Reason::hard_case);  // There is only one NaN, so its sign stays.
    emit_.movq(rax, number);
    emit_.emit(only_if_negative ? x86::Inst::kIdBtr : x86::Inst::kIdBtc, rax, sign_bit);
    emit_.movq(double_register(place), rax);
    return define_double(place);
  }
  const Gp number = word(instruction_.b);
  const Place result = take_result();
  emit_.mov(rax, number);
  emit_.neg(rax);
  exit_if(CondCode::kO, Reason::hard_case);
  if (only_if_negative) emit_.cmovs(rax, number);
  emit_.mov(word_register(result), rax);
  return define_result(result, Type::fixnum);
}

std::optional<CodeTranslator::Flow> CodeTranslator::take_root_or_convert(bool takes_root) {
  const Type type = require_number({instruction_.b}, 0);
  if (type == Type::any || (takes_root && type != Type::flonum)) return std::nullopt;
  const Xmm number = double_operand(number_in(instruction_.b), spare_double);
  const Place place = places_.take_double();
  emit_.movaps(double_register(place), number);
  if (takes_root) {
    emit_.xorps(spare_double, spare_double);
    emit_.ucomisd(number, spare_double);
    exit_if(CondCode::kB, Reason::hard_case);
    emit_.sqrtsd(double_register(place), double_register(place));
  }
  return define_double(place);
}

CodeTranslator::Flow CodeTranslator::combine_fixnums(asmjit::InstId instruction, bool compares) {
  require(instruction_.b, Type::fixnum, Reason::hard_case);
  require(instruction_.c, Type::fixnum, Reason::hard_case);
  const Gp left = word(instruction_.b);
  const asmjit::Operand right = compares ? word(instruction_.c) : word_or_constant(instruction_.c);
  const Place place = take_result();
  const Gp work = word_register(place) == right ? rax : word_register(place);
  if (work != left) emit_.mov(work, left);
  if (compares) emit_.emit(x86::Inst::kIdCmp, work, right);
  emit_.emit(instruction, work, right);
  if (work == rax) emit_.mov(word_register(place), rax);
  return define_result(place, Type::fixnum);
}

CodeTranslator::Flow CodeTranslator::shift() {
  constexpr std::int64_t most = 60;
  const std::int64_t whole_fixnums = static_cast<std::int64_t>(~Value::tag_mask);
  require(instruction_.b, Type::fixnum, Reason::hard_case);
  require(instruction_.c, Type::fixnum, Reason::hard_case);
  const Gp value = word(instruction_.b);
  const Number count = number_in(instruction_.c);
  if (const std::int64_t by = count.constant.as_fixnum(); !count.index && by >= -most && by < 28) {
    if (by >= 0) {
      return fixnum_arithmetic(Opcode::Multiply, instruction_.b,
                               {.constant = Value::fixnum(std::int64_t{1} << by)});
    }
    const Place place = take_result();
    emit_.mov(word_register(place), value);
    emit_.sar(word_register(place), -by);
    emit_.and_(word_register(place), whole_fixnums);
    return define_result(place, Type::fixnum);
  }

  const Gp by = word(instruction_.c);
  const Gp spare = take_spare();
  const Place place = take_result();
  emit_.lea(rax, x86::ptr(by, static_cast<std::int32_t>(Value::fixnum(most).bits())));
  emit_.cmp(rax, Value::fixnum(2 * most).bits());
  exit_if(CondCode::kA, Reason::hard_case);
  // The count must be in cl, which is a place, so that is lent to rdx meanwhile.
  const auto shift_rax = [&](asmjit::InstId instruction) {
    emit_.xchg(rdx, x86::rcx);
    emit_.emit(instruction, rax, x86::cl);
    emit_.xchg(rdx, x86::rcx);
  };
  const Label leftward = emit_.newLabel();
  const Label done = emit_.newLabel();
  emit_.mov(rax, value);
  emit_.mov(rdx, by);
  emit_.sar(rdx, Value::tag_bits);
  emit_.jns(leftward);
  emit_.neg(rdx);
  shift_rax(x86::Inst::kIdSar);
  emit_.and_(rax, whole_fixnums);
  emit_.mov(spare, rax);
  emit_.jmp(done);
  emit_.bind(leftward);
  shift_rax(x86::Inst::kIdShl);
  emit_.mov(spare, rax);
  shift_rax(x86::Inst::kIdSar);
  emit_.cmp(rax, value);
  exit_if(CondCode::kNotEqual, Reason::hard_case);
  emit_.bind(done);
  emit_.mov(word_register(place), spare);
  return define_result(place, Type::fixnum);
}

CodeTranslator::Flow CodeTranslator::test_integer() {
  const unsigned operand = instruction_.b;
  if (context_.get(operand).type == Type::fixnum) {
    places_.define_constant(instruction_.a, Value::boolean(true));
    return Flow::next;
  }
  // Flonums and objects both have this bit of the tag, and no other value has.
  emit_.test(word(operand).r8(), Tag::flonum);
  exit_if(CondCode::kNotZero, Reason::hard_case);
  return define_truth(test_tag(operand, Type::fixnum));
}

// It goes to rdx. For any other value, that gets a header that no object has.
void CodeTranslator::load_header_if_object(unsigned index) {
  const Gp value = word(index);
  const Label done = emit_.newLabel();
  emit_.mov(x86::edx, low_byte(Kind::forwarded));
  emit_.j(x86::negateCond(test_tag(index, Type::object)), done);
  require_page(Access::read);
  emit_.mov(rdx, part_of(value, header_displacement));
  emit_.bind(done);
}

CodeTranslator::Flow CodeTranslator::test_string() {
  load_header_if_object(instruction_.b);
  emit_.movzx(x86::edx, x86::dl);
  emit_.sub(x86::edx, low_byte(Kind::narrow_string));
  emit_.cmp(x86::edx, low_byte(Kind::widened_string) - low_byte(Kind::narrow_string));
  return define_truth(CondCode::kBE);
}

CodeTranslator::Flow CodeTranslator::compare_characters(CondCode relation) {
  require(instruction_.b, Type::character);
  require(instruction_.c, Type::character);
  const Gp left = word(instruction_.b);
  emit_.emit(x86::Inst::kIdCmp, left, word_or_constant(instruction_.c));
  return define_truth(relation);
}

}  // namespace mtvm::vm::native::x86_64

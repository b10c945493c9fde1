// Each operand is guessed to be a fixnum or an immediate double, as it last was. A guess that fails
// often enough gets another translation after it.

#include <bit>
#include <utility>

#include "vm/native/x86_64/translator.h"

namespace mtvm::vm::native::x86_64 {

CodeTranslator::Number CodeTranslator::number_in(unsigned index) const {
  const std::optional<std::int32_t> bits = places_.short_constant(index);
  if (!bits || context_.get(index).type != Type::fixnum) return {index};
  return {.constant = Value::from_bits(context_.get(index).detail)};
}

// Returns `any`, and emits nothing, if it is not worth guessing.
Type CodeTranslator::require_number(const Number& number, unsigned position) {
  if (!number.index) return Type::fixnum;
  const Type known = context_.get(*number.index).type;
  if (known == Type::fixnum || known == Type::flonum) return known;
  const Type seen = note_.operands[position];
  const bool was_other = seen != Type::fixnum && seen != Type::flonum;
  if (!includes(known, Type::fixnum) || (was_other && guesses_ != 0)) return Type::any;
  const Type guess = was_other ? Type::fixnum : seen;
  require(*number.index, guess, Reason::other_operands);
  return guess;
}

asmjit::Operand CodeTranslator::fixnum_operand(const Number& number) {
  if (number.index) return word(*number.index);
  return asmjit::Imm(static_cast<std::int64_t>(number.constant.bits()));
}

// A fixnum is converted into `spare`, if it is so small that the step would convert it.
Xmm CodeTranslator::double_operand(const Number& number, const Xmm& spare) {
  if (!number.index) {
    emit_.mov(rax, std::bit_cast<std::uint64_t>(static_cast<double>(number.constant.as_fixnum())));
    emit_.movq(spare, rax);
    return spare;
  }
  if (context_.get(*number.index).type == Type::flonum) return places_.unboxed(*number.index);
  emit_.mov(rax, word(*number.index));
  emit_.sar(rax, Value::tag_bits);
  emit_.movsxd(rdx, x86::eax);
  emit_.cmp(rax, rdx);
  exit_if(CondCode::kNotEqual, Reason::hard_case);
  emit_.xorps(spare, spare);  // Otherwise the conversion waits for its last value.
  emit_.cvtsi2sd(spare, rax);
  return spare;
}

CodeTranslator::Flow CodeTranslator::arithmetic(Opcode operation, unsigned left,
                                                const Number& right) {
  const Type left_type = require_number({left}, 0);
  const Type right_type = left_type == Type::any ? Type::any : require_number(right, 1);
  if (right_type == Type::any) return call_general_function();
  if (left_type == Type::fixnum && right_type == Type::fixnum) {
    return operation == Opcode::Divide ? call_general_function()
                                       : fixnum_arithmetic(operation, left, right);
  }
  if (operation == Opcode::Divide && right_type == Type::fixnum) {  // An exact zero is an error.
    if (!right.index && right.constant == Value::fixnum(0)) return call_general_function();
    if (right.index) {
      emit_.test(word(*right.index), word(*right.index));
      exit_if(CondCode::kZero, Reason::hard_case);
    }
  }
  const Number first = number_in(left);
  const Xmm x = double_operand(first, spare_double);
  const Xmm y = double_operand(right, other_spare_double);
  const Place place = places_.take_double();
  const Xmm result = double_register(place);
  emit_.movaps(result, x);
  emit_.emit(operation == Opcode::Add        ? x86::Inst::kIdAddsd
             : operation == Opcode::Subtract ? x86::Inst::kIdSubsd
             : operation == Opcode::Multiply ? x86::Inst::kIdMulsd
                                             : x86::Inst::kIdDivsd,
             result, y);
  return define_double(place);
}

// A double that is not immediate must be allocated now, as the step's slow path would.
CodeTranslator::Flow CodeTranslator::define_double(Place place) {
  emit_.movq(rax, double_register(place));
  emit_.add(rax, gateway_.flonum_test_bias);
  emit_.test(gateway_.flonum_test_mask, rax);
  exit_if(CondCode::kNotZero, Reason::hard_case);
  places_.define({.index = instruction_.a, .type = Type::flonum, .unboxed = place});
  return Flow::next;
}

CodeTranslator::Flow CodeTranslator::fixnum_arithmetic(Opcode operation, unsigned left,
                                                       const Number& right) {
  const Gp x = word(left);
  const asmjit::Operand y = fixnum_operand(right);
  const Place place = take_result();
  const Gp result = word_register(place);
  const bool adds = operation == Opcode::Add;
  if (operation != Opcode::Multiply && result == x && result != y) {
    // An overflow is undone before the exit, which needs the operand.
    const Label overflow = emit_.newLabel();
    emit_.emit(adds ? x86::Inst::kIdAdd : x86::Inst::kIdSub, result, y);
    emit_.jo(overflow);
    rare_paths_.emplace_back([=, this, exit = exit_label(Reason::hard_case)] {
      emit_.bind(overflow);
      emit_.emit(adds ? x86::Inst::kIdSub : x86::Inst::kIdAdd, result, y);
      emit_.jmp(exit);
    });
    return define_result(place, Type::fixnum);
  }
  const Gp work = result == x || result == y ? rax : result;
  if (operation != Opcode::Multiply) {
    emit_.mov(work, x);
    emit_.emit(adds ? x86::Inst::kIdAdd : x86::Inst::kIdSub, work, y);
  } else if (right.index) {
    emit_.mov(work, x);
    emit_.sar(work, Value::tag_bits);
    emit_.emit(x86::Inst::kIdImul, work, y);
  } else {
    emit_.imul(work, x, right.constant.as_fixnum());
  }
  exit_if(CondCode::kO, Reason::hard_case);
  if (work != result) emit_.mov(result, work);
  return define_result(place, Type::fixnum);
}

CodeTranslator::Flow CodeTranslator::divide_integers() {
  const Opcode operation = instruction_.opcode;
  require(instruction_.b, Type::fixnum, Reason::hard_case);
  require(instruction_.c, Type::fixnum, Reason::hard_case);
  const Gp dividend = word(instruction_.b);
  const std::int32_t constant = places_.short_constant(instruction_.c).value_or(0);
  if (constant > 0 && guesses_ == 0) {
    const Place place = take_result();
    emit_.test(dividend, dividend);
    exit_if(CondCode::kS, Reason::other_operands);
    divide_by_constant(word_register(place), dividend, constant);
    return define_result(place, Type::fixnum);
  }
  const Gp divisor = word(instruction_.c);
  const Place place = take_result();
  const Gp result = word_register(place);
  emit_.test(divisor, divisor);
  exit_if(CondCode::kLE, Reason::hard_case);
  emit_.mov(rax, dividend);
  emit_.cqo();
  emit_.idiv(divisor);
  if (operation == Opcode::Quotient) {
    emit_.shl(rax, Value::tag_bits);
  } else if (operation == Opcode::Modulo) {
    emit_.lea(rax, x86::ptr(rdx, divisor));
    emit_.test(rdx, rdx);
    emit_.cmovs(rdx, rax);
  }
  emit_.mov(result, operation == Opcode::Quotient ? rax : rdx);
  return define_result(place, Type::fixnum);
}

// Both have their tags on, and the dividend is not negative. Below 2^63, multiplying by the
// reciprocal rounded up to 64 bits gives the exact quotient (Granlund and Montgomery, 1994).
void CodeTranslator::divide_by_constant(const Gp& result, const Gp& dividend,
                                        std::int32_t divisor) {
  const bool wants_quotient = instruction_.opcode == Opcode::Quotient;
  const int shift = std::bit_width(static_cast<std::uint32_t>(divisor)) - 1;
  if (std::has_single_bit(static_cast<std::uint32_t>(divisor))) {
    if (result != dividend) emit_.mov(result, dividend);
    if (wants_quotient) emit_.shr(result, shift - Value::tag_bits);
    emit_.and_(result, wants_quotient ? static_cast<std::int64_t>(~Value::tag_mask) : divisor - 1);
    return;
  }
  emit_.mov(rax, static_cast<std::uint64_t>((__uint128_t{1} << (64 + shift)) / divisor + 1));
  emit_.mul(dividend);
  emit_.shr(rdx, shift);
  if (wants_quotient) {
    emit_.lea(result, x86::ptr(0, rdx, Value::tag_bits));
    return;
  }
  emit_.imul(rdx, rdx, divisor);
  if (result != dividend) emit_.mov(result, dividend);
  emit_.sub(result, rdx);
}

CodeTranslator::Flow CodeTranslator::compare(CondCode relation, const Number& right) {
  const unsigned left = instruction_.a;
  const Type left_type = require_number({left}, 0);
  const Type right_type = left_type == Type::any ? Type::any : require_number(right, 1);
  if (right_type == Type::any) return call_general_function();
  if (left_type == Type::fixnum && right_type == Type::fixnum) {
    const Gp x = word(left);
    emit_.emit(x86::Inst::kIdCmp, x, fixnum_operand(right));
    return branch(relation);
  }
  const Xmm x = double_operand(number_in(left), spare_double);
  const Xmm y = double_operand(right, other_spare_double);
  // With a NaN, every relation must be false. So only "above" and "above or equal" are used.
  if (relation == CondCode::kEqual) {
    emit_.ucomisd(x, y);
    emit_.setnp(x86::al);
    emit_.sete(x86::dl);
    emit_.test(x86::al, x86::dl);
    return branch(CondCode::kNotZero);
  }
  const bool is_less = relation == CondCode::kL || relation == CondCode::kLE;
  emit_.ucomisd(is_less ? y : x, is_less ? x : y);
  return branch(relation == CondCode::kL || relation == CondCode::kG ? CondCode::kA
                                                                     : CondCode::kAE);
}

CodeTranslator::Flow CodeTranslator::branch_on_number() {
  const Slot slot = context_.get(instruction_.a);
  if (slot.type == Type::fixnum || slot.type == Type::flonum) return branch_on(true);
  if (includes(Type::object, slot.type)) return call_general_function();
  if (slot.type == Type::any) exit_if(test_tag(slot.index, Type::object), Reason::hard_case);
  // One bit for each tag.
  constexpr unsigned number_tags = 1U << static_cast<int>(Tag::fixnum) |
                                   1U << static_cast<int>(Tag::flonum) |
                                   1U << (static_cast<int>(Tag::flonum) + 0b100);
  const Gp value = word(slot.index);
  emit_.mov(x86::eax, number_tags * 0x0101'0101U);  // `bt` goes by the low five bits.
  emit_.bt(x86::eax, value.r32());
  return branch(CondCode::kC);
}

CodeTranslator::Flow CodeTranslator::branch_on_even() {
  require(instruction_.a, Type::fixnum, Reason::hard_case);
  emit_.test(word(instruction_.a).r8(), Value::fixnum(1).bits());
  return branch(CondCode::kZero);
}

}  // namespace mtvm::vm::native::x86_64

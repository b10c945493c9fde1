// A call of native code is a real call, so that the processor predicts its return. The return word
// is written all the same, and nothing but native code relies on the native stack.

#include "vm/bytecode/return_word.h"
#include "vm/machine.h"
#include "vm/native/x86_64/translator.h"
#include "vm/primitives/primitive.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm::native::x86_64 {

unsigned CodeTranslator::first_argument() const {
  return traits(instruction_.opcode).is_call() ? instruction_.record_distance() : 0;
}

void CodeTranslator::require_no_attention(unsigned distance) {
  Machine& machine = workshop_.machine;
  if (distance != 0) emit_.lea(rax, record_cell(distance));
  emit_.cmp(distance != 0 ? rax : record_register,
            in_machine(&machine, machine.attention().limit_address()));
  exit_if(CondCode::kA);
}

void CodeTranslator::require_code_page(CodeAddress address, Reason reason) {
  const memory::Pager& pager = workshop_.machine.code().pager();
  const auto page_of = [&](CodeAddress of) {
    return static_cast<std::uint32_t>(of) >> pager.page_shift();
  };
  if (context_.is_code_mapped && page_of(address) == page_of(address_)) return;
  emit_.cmp(table_entry(pager.table<Access::read>() + page_of(address)), 0);
  exit_if(CondCode::kEqual, reason);
  context_.is_code_mapped = true;
}

// The callee gets a version of its own for what is known of the arguments. With CallClosure, the
// last of the `count` is the closure.
CodeTranslator::Flow CodeTranslator::call_body(CodeAddress body, unsigned count) {
  const unsigned first = first_argument();
  require_no_attention(first);
  require_code_page(body);
  if (count > instruction_.b) places_.copy(first + instruction_.b, instruction_.c, nowhere);

  Context arguments;
  arguments.is_code_mapped = true;
  for (unsigned index = 0; index < count; ++index) {
    const Slot known = context_.get(first + index);
    Slot& slot = arguments[index];
    slot.type = known.type;
    slot.detail = known.is_constant ? 0 : known.detail;
    if (index == instruction_.b) slot.readable = known.readable & 1;
    if (index >= argument_places) continue;
    (known.type == Type::flonum ? slot.unboxed : slot.word) = static_cast<Place>(index);
    slot.is_stored = false;
  }
  Decoded& site = graph_[body];
  site.is_join = true;
  arguments.keep_only(site.live);
  Version& version = choose_version(body, arguments, Approach::calling);
  if (version.code == nullptr && !version.stub && is_cold(workshop_.notebook[body].arrivals)) {
    make_stub(version);
  }

  pass_arguments(catalogue_.restore(version.context), site.live & registers_below(count));
  if (first != 0) return make_call([&] { emit_transfer(x86::Inst::kIdCall, version); });
  go_to(version, Approach::calling);
  return Flow::elsewhere;
}

// Until a site has had several callees, it compares the closure's code with the one that it had.
CodeTranslator::Flow CodeTranslator::call_closure() {
  const unsigned closure = instruction_.c;
  require(closure, Type::closure);
  const Mem code = cell(closure, 4 - static_cast<int>(Tag::closure), Access::read).cloneResized(4);
  const auto known = static_cast<CodeAddress>(context_[closure].detail);
  const bool can_guess = !is_hard_case_ && !note_.has_other_callees;
  const CodeAddress entry = known != CodeAddress{} || !can_guess ? known : note_.callee;
  if (entry == CodeAddress{} || graph_[entry].words[0].a != instruction_.b) {
    emit_.mov(x86::edx, code);
    return call_unknown_closure();
  }
  if (entry != known) {
    emit_.cmp(code, static_cast<std::uint32_t>(entry));
    exit_if(CondCode::kNotEqual, Reason::other_operands);
    learn_type(closure, Type::closure, static_cast<std::uint32_t>(entry));
  }
  return call_body(entry + traits(Opcode::Entry).words, instruction_.b + 1U);
}

// The address of its code is in edx. The callee looks for its own page.
CodeTranslator::Flow CodeTranslator::call_unknown_closure() {
  const unsigned first = first_argument();
  const unsigned count = instruction_.b;
  require_no_attention(first);
  emit_.lea(x86::eax, x86::ptr(rdx, rdx, 0, static_cast<std::int32_t>(count)));
  const Mem target = emit_target_search(emit_, gateway_.target_rows, exit_label(Reason::unusual));
  places_.copy(first + count, instruction_.c, nowhere);
  pass_arguments(context_on_entry(count), registers_below(count + 1));
  if (first != 0) return make_call([&] { emit_.call(target); });
  emit_.jmp(target);
  return Flow::elsewhere;
}

// Both parameters number the registers as the callee does. The caller's own go to the record.
void CodeTranslator::pass_arguments(const Context& callees, RegisterSet live) {
  const unsigned first = first_argument();
  const RegisterSet kept = first == 0 ? 0 : ReturnWord{site_->words[1].data()}.live_registers();
  for (Slot& slot : context_) {
    const RegisterSet needed = slot.index >= first ? live & only_register(slot.index - first)
                                                   : kept & only_register(slot.index);
    if (needed == 0) slot.is_stored = true;
  }
  Context wanted;
  for (Slot slot : callees) {
    if ((live & only_register(slot.index)) == 0) continue;
    slot.index += first;
    wanted[slot.index] = slot;
  }
  places_.conform(wanted);
}

CodeTranslator::Flow CodeTranslator::make_call(const std::function<void()>& emit_call) {
  const unsigned result = instruction_.a;
  const ReturnWord word{site_->words[1].data()};
  emit_.mov(rax, word.cell().bits());
  emit_.mov(record_cell(result), rax);
  emit_.add(record_register, first_argument() * cell_size);
  emit_call();
  emit_.sub(record_register, first_argument() * cell_size);

  context_.keep_only(word.live_registers());
  context_.forget_places_and_pages();
  context_[result] = context_on_return(result).get(result);
  begin_at(word.address());
  context_.keep_only(site_->live);
  require_code_page(address_, Reason::arrival);
  note_sequel();
  is_cold(workshop_.notebook[address_].arrivals) ? exit_as_cold() : go_to(address_);
  return Flow::elsewhere;
}

CodeTranslator::Flow CodeTranslator::return_value() {
  context_.keep_only(only_register(instruction_.a));
  places_.conform(context_on_return(instruction_.a));
  emit_.ret();
  return Flow::elsewhere;
}

// The registers that stay live go to the record, since the scout may start from there.
CodeTranslator::Flow CodeTranslator::call_primitive() {
  const auto [opcode, a, b, c, d, offset] = instruction_;
  const Primitive& primitive = workshop_.machine.code().primitive(instruction_.primitive());
  places_.store(live_after() & ~only_register(a));
  if (opcode == Opcode::PrimitiveN) {
    places_.store(register_range(b, c));
    emit_.lea(rdx, record_cell(b));
    emit_.mov(x86::ecx, c);
  } else {
    const std::array operands{b, c, d};
    const unsigned count = opcode == Opcode::Primitive1 ? 1 : opcode == Opcode::Primitive2 ? 2 : 3;
    for (unsigned index = 0; index < count; ++index) {
      places_.write(near(&exchange_.arguments[index]), operands[index], rax);
    }
    emit_.lea(rdx, near(&exchange_.arguments));
    emit_.mov(x86::ecx, count);
  }
  emit_.mov(x86::esi, static_cast<std::uint32_t>(address_));
  emit_.mov(x86::r8, &primitive);
  emit_.call(gateway_.call_primitive);
  context_.forget_places_and_pages();
  const Place result = take_result();
  emit_.mov(word_register(result), rax);
  return define_result(result, primitive.has(Trait::boolean) ? Type::immediate : Type::any);
}

// Has the evaluator do the instruction, by its step or its general path.
CodeTranslator::Flow CodeTranslator::perform() {
  const OpcodeTraits& format = traits(instruction_.opcode);
  places_.store(site_->live);
  emit_.mov(x86::esi, static_cast<std::uint32_t>(address_));
  emit_.call(gateway_.perform);
  context_.forget_places_and_pages();
  context_.keep_only(~registers_written(instruction_));
  // The step may succeed where the guards would not, so their exits cannot go on from here.
  open_exits_.clear();
  if (!format.branches()) return Flow::next;
  emit_.test(x86::al, x86::al);
  return branch(instruction_.d != 0 ? CondCode::kNotZero : CondCode::kZero);
}

}  // namespace mtvm::vm::native::x86_64

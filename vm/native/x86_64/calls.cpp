// A call of native code is a real call, so that the processor predicts its return. The return word
// is written all the same, and nothing but native code relies on the native stack.

#include "vm/bytecode/return_word.h"
#include "vm/code/entry_point.h"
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

void CodeTranslator::test_code_page(CodeAddress address) {
  const memory::Pager& pager = workshop_.machine.code().pager();
  const std::uint32_t page = static_cast<std::uint32_t>(address) >> pager.page_shift();
  emit_.cmp(table_entry(pager.table<Access::read>() + page), 0);
}

void CodeTranslator::require_code_page(CodeAddress address, Reason reason) {
  const std::uint32_t difference =
      static_cast<std::uint32_t>(address) ^ static_cast<std::uint32_t>(address_);
  if (context_.is_code_mapped && difference < workshop_.machine.code().pager().page_size()) return;
  test_code_page(address);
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
  const Mem code = cell(closure, code_displacement, Access::read).cloneResized(4);
  const auto known = static_cast<CodeAddress>(context_[closure].detail);
  const bool can_guess = !is_hard_case_ && !note_.has_other_callees;
  const CodeAddress entry = known != CodeAddress{} || !can_guess ? known : note_.callee;
  if (entry == CodeAddress{}) return call_unknown_closure();

  const Instruction* words = graph_[entry].words.data();
  const Primitive* primitive = decode_entry(workshop_.machine.code(), entry, words).primitive;
  const Intrinsic which = primitive != nullptr ? primitive->intrinsic : Intrinsic::none;
  const bool applies = (which == Intrinsic::apply || which == Intrinsic::apply_values) &&
                       !is_hard_case_ && primitive->accepts(instruction_.b);
  if (words->a != instruction_.b && !applies) return call_unknown_closure();
  if (entry != known) {
    emit_.cmp(code, static_cast<std::uint32_t>(entry));
    exit_if(CondCode::kNotEqual, Reason::other_operands);
    learn_type(closure, Type::closure, static_cast<std::uint32_t>(entry));
  }
  if (applies) return call_by_apply(entry, which == Intrinsic::apply_values);
  return call_body(entry + traits(Opcode::Entry).words, instruction_.b + 1U);
}

CodeTranslator::Flow CodeTranslator::call_unknown_closure() {
  const unsigned first = first_argument();
  const unsigned count = instruction_.b;
  require_no_attention(first);
  emit_.mov(x86::eax, cell(instruction_.c, code_displacement, Access::read).cloneResized(4));
  emit_.lea(x86::eax, x86::ptr(rax, rax, 0, static_cast<std::int32_t>(count)));
  const Mem target = find_target();
  places_.copy(first + count, instruction_.c, nowhere);
  pass_arguments(context_on_entry(count), registers_below(count + 1));
  return call_target(target);
}

// For `apply` and its like, if all that they pass fits in registers. It is gathered in the
// Exchange, since the registers must not change while an exit may still be taken.
CodeTranslator::Flow CodeTranslator::call_by_apply(CodeAddress entry, bool takes_values) {
  const unsigned first = first_argument();
  const unsigned leading = instruction_.b - 2U;
  const Gp procedure = word(first);
  const Gp rest = word(first + leading + 1);
  const Gp cursor = take_spare();
  const Gp buffer = take_spare();
  require(first, Type::closure);
  require_no_attention(first);
  test_code_page(entry);
  exit_if(CondCode::kEqual);
  emit_.lea(buffer, near(&exchange_.arguments));
  for (unsigned index = 0; index < leading; ++index) {
    places_.write(x86::qword_ptr(buffer, index * cell_size), first + 1 + index, rax);
  }
  emit_.mov(x86::edx, leading);
  const Mem next_argument = x86::qword_ptr(buffer, rdx, 3);
  const auto add_argument = [&](const Mem& source) {
    emit_.cmp(x86::edx, max_register_arguments);
    exit_if(CondCode::kAE, Reason::hard_case);
    emit_.mov(rax, source);
    emit_.mov(next_argument, rax);
    emit_.inc(x86::edx);
  };
  if (takes_values) {
    const Label done = emit_.newLabel();
    const Label several = emit_.newLabel();
    const Label single = emit_.newLabel();
    emit_.lea(rax, x86::ptr(rest, header_displacement));
    emit_.test(x86::al, Value::tag_mask);
    emit_.jnz(single);
    require_page(Access::read);
    emit_.mov(cursor, part_of(rest, header_displacement));
    emit_.cmp(cursor.r8(), low_byte(Kind::values));
    emit_.je(several);
    emit_.bind(single);
    emit_.mov(next_argument, rest);
    emit_.inc(x86::edx);
    emit_.jmp(done);
    emit_.bind(several);
    emit_.shr(cursor, Header::length_shift);
    const Label next = emit_.newLabel();
    emit_.bind(next);
    emit_.cmp(rdx, cursor);
    emit_.je(done);
    emit_.lea(rax, x86::ptr(rest, rdx, 3, payload_displacement));
    require_page(Access::read);
    emit_.lea(rax, x86::ptr(rest, rdx, 3, payload_displacement));
    add_argument(part_of(rax, 0));
    emit_.jmp(next);
    emit_.bind(done);
  } else {
    emit_.mov(cursor, rest);
    walk_list(cursor, [&] { add_argument(part_of(cursor, car_displacement)); });
  }
  emit_.mov(next_argument, procedure);
  emit_.mov(x86::eax, cell(first, code_displacement, Access::read).cloneResized(4));
  emit_.lea(x86::eax, x86::ptr(rdx, rax, 1));
  const Mem target = find_target();
  pass_arguments({}, 0);
  const Label has_more = emit_.newLabel();
  const Label passed = emit_.newLabel();
  emit_.test(x86::dword_ptr(rdx, offsetof(TargetCache::Row, key)), TargetCache::count_mask & ~0b11);
  emit_.jnz(has_more);
  emit_.bind(passed);
  // With four arguments or more, some may lie beyond the places. The others go to dead registers.
  rare_paths_.emplace_back([=, this] {
    emit_.bind(has_more);
    for (unsigned index = argument_places; index < exchange_.arguments.size(); ++index) {
      emit_.mov(rax, near(&exchange_.arguments[index]));
      emit_.mov(record_cell(first + index), rax);
    }
    emit_.jmp(passed);
  });
  for (Place place = 0; place < argument_places; ++place) {
    emit_.mov(word_register(place), near(&exchange_.arguments[place]));
  }
  return call_target(target);
}

// The key is in eax. The result needs rdx.
Mem CodeTranslator::find_target() {
  const Label absent = emit_.newLabel();
  const Label found = emit_.newLabel();
  const Mem target = emit_target_search(emit_, gateway_.target_rows,
                                        [&](CondCode condition) { emit_.j(condition, absent); });
  emit_.bind(found);
  rare_paths_.emplace_back([=, this] {
    emit_.bind(absent);
    emit_.lea(rdx, near(&exchange_.absent_row));
    emit_.mov(x86::dword_ptr(rdx, offsetof(TargetCache::Row, key)), x86::eax);
    emit_.jmp(found);
  });
  return target;
}

CodeTranslator::Flow CodeTranslator::call_target(const Mem& target) {
  emit_.mov(near(&exchange_.call_site).cloneResized(4), static_cast<std::uint32_t>(address_));
  if (first_argument() != 0) return make_call([&] { emit_.call(target); });
  emit_.jmp(target);
  return Flow::elsewhere;
}

// It goes along the clauses as Evaluator::call does, and leaves to that whatever would miss or
// fail.
Code CodeTranslator::translate_procedure(CodeAddress first_entry, unsigned count) {
  const Label general = emit_.newLabel();
  begin_at(first_entry);
  EntryPoint entry{.address = {}, .next = first_entry, .least = 1, .most = 0, .primitive = nullptr};
  while (!entry.accepts(count) && entry.next != CodeAddress{}) {
    entry = decode_entry(workshop_.machine.code(), entry.next, graph_[entry.next].words.data());
    test_code_page(entry.address);
    emit_.je(general);
  }
  const Shortcut shortcut = entry.primitive != nullptr ? entry.primitive->shortcut : Shortcut::none;
  const bool is_continuation = shortcut == Shortcut::capture || shortcut == Shortcut::resume;
  if (!entry.accepts(count) || (entry.primitive != nullptr && !is_continuation) ||
      entry.least >= max_register_arguments + (entry.has_rest() ? 0 : 1)) {
    return gateway_.any_procedure;
  }
  rare_paths_.emplace_back([=, this] {
    emit_.bind(general);
    emit_.mov(x86::eax, count);
    emit_.jmp(gateway_.any_procedure_with_count);
  });
  if (is_continuation) {
    shortcut == Shortcut::capture ? capture_continuation(general) : resume_continuation(general);
    return finish_and_seal();
  }
  context_ = context_on_entry(count);
  context_.is_code_mapped = true;
  if (entry.has_rest()) {
    if (count > entry.least) {
      emit_.lea(rax, x86::ptr(nursery_top_register, (count - entry.least) * granule_size));
      emit_.cmp(rax, near(&exchange_.allocation_limit));
      emit_.ja(general);
    }
    gather_rest(entry.least, count);
  }
  return finish_at(entry.body());
}

// There is room for the list.
void CodeTranslator::gather_rest(unsigned required, unsigned count) {
  if (count > required) use_allocation_page();
  emit_.mov(rdx, Value::null().bits());
  for (unsigned index = count; index-- > required;) {
    const Mem pair = x86::qword_ptr(heap_entry_register, nursery_top_register);
    places_.write(pair, index, rax);
    emit_.mov(pair.cloneAdjusted(cell_size), rdx);
    emit_.lea(rdx, x86::ptr(nursery_top_register, static_cast<int>(Tag::pair)));
    emit_.add(nursery_top_register, granule_size);
  }
  places_.copy(required + 1, count, nowhere);
  context_.keep_only(registers_below(required) | only_register(required + 1));
  const Place list = places_.take_word(required < argument_places ? required : nowhere, ~0ULL);
  emit_.mov(word_register(list), rdx);
  places_.define({.index = static_cast<std::uint8_t>(required), .word = list});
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
  land(word);
  is_cold(workshop_.notebook[address_].arrivals) ? exit_as_cold() : go_to(address_);
  return Flow::elsewhere;
}

CodeTranslator::Flow CodeTranslator::return_value() {
  context_.keep_only(only_register(instruction_.a));
  places_.conform(context_on_return(instruction_.a));
  emit_.ret();
  return Flow::elsewhere;
}

CodeTranslator::Flow CodeTranslator::call_primitive() {
  const auto [opcode, a, b, c, d, offset] = instruction_;
  const Primitive& primitive = workshop_.machine.code().primitive(instruction_.primitive());
  if (const auto flow = is_hard_case_ ? std::nullopt : take_shortcut(primitive)) return *flow;
  places_.store(live_after() & ~only_register(a));
  if (opcode == Opcode::PrimitiveN) {
    places_.store(register_range(b, c));
    emit_.lea(x86::rsi, record_cell(b));
    call_out(primitive.function, c);
  } else {
    const std::array operands{b, c, d};
    const unsigned count = opcode == Opcode::Primitive1 ? 1 : opcode == Opcode::Primitive2 ? 2 : 3;
    for (unsigned index = 0; index < count; ++index) {
      places_.write(near(&exchange_.arguments[index]), operands[index], rax);
    }
    emit_.lea(x86::rsi, near(&exchange_.arguments));
    call_out(primitive.function, count);
  }
  return define_returned(primitive.has(Trait::boolean) ? Type::immediate : Type::any);
}

// Does the whole of an instruction that names a primitive, as Evaluator::call_fallback would. No
// instruction with a word of data has a hard case.
CodeTranslator::Flow CodeTranslator::call_general_function() {
  const OpcodeTraits& format = traits(instruction_.opcode);
  const std::array fields{instruction_.a, instruction_.b, instruction_.c};
  const RegisterSet if_taken = format.branches() ? graph_[address_ + instruction_.offset].live : 0;
  places_.store((live_after() | if_taken) & ~registers_written(instruction_));
  unsigned count = 0;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    if (format.fields[field] != 'r') continue;
    places_.write(near(&exchange_.arguments[count++]), fields[field], rax);
  }
  if (format.has(Feature::wide_value)) {
    emit_.mov(near(&exchange_.arguments[count++]), instruction_.wide());
  } else if (format.has(Feature::small_fixnum)) {
    emit_.mov(near(&exchange_.arguments[count++]), instruction_.small() * std::int64_t{cell_size});
  }
  emit_.lea(x86::rsi, near(&exchange_.arguments));
  call_out(workshop_.host.general_function(instruction_.opcode), count);
  if (!format.branches()) return define_returned(Type::any);
  emit_.cmp(rax, Value::boolean(false).bits());
  return branch(CondCode::kNotEqual);
}

// The arguments are at rsi. The registers that stay live are in the record, for the scout too.
void CodeTranslator::call_out(Primitive::Function function, unsigned count) {
  emit_.mov(x86::edx, count);
  emit_.mov(x86::rcx, reinterpret_cast<std::uintptr_t>(function));
  emit_.mov(x86::r8d, static_cast<std::uint32_t>(address_));
  emit_.call(gateway_.call_primitive);
  context_.forget_places_and_pages();
  // It may succeed where the guards before it would not, so their exits cannot go on from here.
  open_exits_.clear();
}

CodeTranslator::Flow CodeTranslator::define_returned(Type type) {
  const Place result = take_result();
  emit_.mov(word_register(result), rax);
  return define_result(result, type);
}

}  // namespace mtvm::vm::native::x86_64

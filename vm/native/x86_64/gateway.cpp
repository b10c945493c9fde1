#include "vm/native/x86_64/gateway.h"

#include <unistd.h>

#include <bit>

#include "vm/bytecode/return_word.h"
#include "vm/machine.h"

namespace mtvm::vm::native::x86_64 {
namespace {

// Those that a C++ function must keep.
constexpr std::array<Gp, 6> callers_registers{x86::rbx, x86::rbp, x86::r12,
                                              x86::r13, x86::r14, x86::r15};

class GatewayWriter {
 public:
  GatewayWriter(Workshop& workshop, Gateway& gateway)
      : workshop_(workshop), gateway_(gateway), emit_(workshop.memory.end()) {}

  void write() {
    write_numbers();
    write_enter_and_leave();
    write_exit();
    write_any_procedure();
    write_call_of_primitive();
    // It has its pages to itself, so that a refusal to change others can still return through it.
    emit_.embedUInt8(0, (0 - emit_.offset()) % getpagesize());
    workshop_.memory.append(emit_.finished_code());
    workshop_.memory.seal();
    exchange_.absent_row.code = gateway_.any_procedure;
  }

 private:
  void write_numbers() {
    const auto number = [&](auto bits) {
      const Mem place = near(emit_.here());
      emit_.embedUInt64(static_cast<std::uint64_t>(bits));
      return place;
    };
    // Where the two bits that tell a flonum lie before it is rotated.
    const auto unrotated = [](std::uint64_t tag) { return std::rotr(tag, Value::flonum_rotation); };
    const memory::Pager& pager = heap_.pager();
    gateway_.old_start = number(heap_.old_start());
    gateway_.flonum_bias = number(Value::flonum_bias);
    gateway_.flonum_test_bias = number(Value::flonum_bias - unrotated(0b10));
    gateway_.flonum_test_mask = number(unrotated(0b11));
    gateway_.target_rows = number(reinterpret_cast<std::uintptr_t>(&exchange_.targets));
    gateway_.write_table_index =
        number(pager.table<memory::Access::write>() - pager.table<memory::Access::read>());
  }

  void write_enter_and_leave() {
    gateway_.enter = emit_.here();
    for (const Gp& each : callers_registers) emit_.push(each);
    emit_.push(rax);  // Aligns the stack for the calls out.
    emit_.mov(near(&exchange_.host_stack), x86::rsp);
    emit_.mov(machine_register, &workshop_.machine);
    emit_.mov(heap_table_register, heap_.pager().table<memory::Access::read>());
    emit_.mov(x86::eax, Resumption::afresh);
    emit_.jmp(resume_);

    emit_.bind(leave_);
    emit_.mov(x86::rsp, near(&exchange_.host_stack));
    emit_.pop(rax);
    for (auto each = callers_registers.rbegin(); each != callers_registers.rend(); ++each) {
      emit_.pop(*each);
    }
    emit_.ret();
  }

  void call_host(auto function) {
    emit_.mov(nursery_top_, nursery_top_register);
    emit_.mov(near(&exchange_.native_stack), x86::rsp);
    emit_.mov(x86::rsp, near(&exchange_.host_stack));
    emit_.mov(x86::rdi, &workshop_.host);
    emit_.mov(rax, reinterpret_cast<std::uintptr_t>(function));
    emit_.call(rax);
    emit_.mov(x86::rsp, near(&exchange_.native_stack));
  }

  void write_call_of_primitive() {
    emit_.align(asmjit::AlignMode::kCode, 32);
    gateway_.call_primitive = emit_.here();
    emit_.mov(x86::r9, record_register);
    call_host(workshop_.host.call_primitive);
    emit_.mov(nursery_top_register, nursery_top_);
    emit_.cmp(near(&exchange_.has_failed).cloneResized(1), 0);
    emit_.jne(leave_);
    emit_.ret();
  }

  // Places beyond the arguments go to registers that are dead.
  void write_any_procedure() {
    emit_.align(asmjit::AlignMode::kCode, 32);
    gateway_.any_procedure = emit_.here();
    emit_.mov(x86::eax, x86::dword_ptr(rdx, offsetof(TargetCache::Row, key)));
    emit_.and_(x86::eax, TargetCache::count_mask);
    gateway_.any_procedure_with_count = emit_.here();
    for (Place place = 0; place < argument_places; ++place) {
      emit_.mov(record_cell(place), word_register(place));
    }
    emit_.mov(x86::esi, x86::eax);
    emit_.mov(near(&exchange_.record), record_register);
    call_host(workshop_.host.call);
    emit_.jmp(resume_);
  }

  void write_exit() {
    emit_.align(asmjit::AlignMode::kCode, 32);
    gateway_.exit = emit_.here();
    for (Place place = 0; place < word_places; ++place) {
      emit_.mov(near(&exchange_.words[place]), word_register(place));
    }
    for (Place place = 0; place < double_places; ++place) {
      emit_.movsd(near(&exchange_.doubles[place]), double_register(place));
    }
    emit_.mov(near(&exchange_.heap_entry), heap_entry_register);
    emit_.mov(x86::esi, x86::eax);
    emit_.mov(near(&exchange_.record), record_register);
    call_host(workshop_.host.take_exit);

    for (Place place = 1; place < word_places; ++place) {
      emit_.mov(word_register(place), near(&exchange_.words[place]));
    }
    for (Place place = 0; place < double_places; ++place) {
      emit_.movsd(double_register(place), near(&exchange_.doubles[place]));
    }
    emit_.bind(resume_);
    emit_.mov(word_register(0), near(exchange_.words.data()));
    emit_.mov(heap_entry_register, near(&exchange_.heap_entry));
    emit_.mov(record_register, near(&exchange_.record));
    emit_.mov(nursery_top_register, nursery_top_);
    write_resumptions();
  }

  // Each address on the native stack is put there by a real call, since the processor predicts
  // returns from those.
  void write_resumptions() {
    const Label to_target = emit_.newLabel();
    const Label unknown_return = emit_.newLabel();
    const Label bottom = emit_.newLabel();
    const auto when = [&](Resumption resumption, const auto& write_case) {
      const Label other = emit_.newLabel();
      emit_.cmp(x86::al, resumption);
      emit_.jne(other);
      write_case();
      emit_.bind(other);
    };
    when(Resumption::same_record, [&] {
      emit_.bind(to_target);
      emit_.jmp(near(&exchange_.target));
    });
    when(Resumption::by_returning, [&] { emit_.ret(); });
    when(Resumption::new_record, [&] {
      emit_.call(to_target);
      emit_.jmp(unknown_return);
    });
    when(Resumption::afresh, [&] {
      emit_.mov(x86::rsp, workshop_.memory.stack_end());
      emit_.call(to_target);
      emit_.jmp(bottom);
    });
    emit_.jmp(leave_);

    gateway_.return_afresh = emit_.here();
    emit_.mov(x86::rsp, workshop_.memory.stack_end());
    emit_.jmp(bottom);
    gateway_.call_afresh = emit_.here();
    emit_.mov(x86::rsp, workshop_.memory.stack_end());
    emit_.call(x86::qword_ptr(rdx, offsetof(TargetCache::Row, code)));
    // Any number of records may return here, so this puts itself back each time.
    emit_.bind(bottom);
    emit_.call(unknown_return);
    emit_.jmp(bottom);
    emit_.bind(unknown_return);
    write_return_by_word();
  }

  void write_return_by_word() {
    const Label absent = emit_.newLabel();
    emit_.jmp(emit_return_by_word(emit_, gateway_.target_rows,
                                  [&](CondCode condition) { emit_.j(condition, absent); }));
    emit_.bind(absent);
    gateway_.return_generally = emit_.here();
    emit_.mov(near(exchange_.words.data()), word_register(0));
    emit_.mov(near(&exchange_.record), record_register);
    call_host(workshop_.host.return_value);
    emit_.jmp(resume_);
  }

  Workshop& workshop_;
  Gateway& gateway_;
  Emitter emit_;
  Heap& heap_ = workshop_.machine.heap();
  Exchange& exchange_ = workshop_.memory.exchange();
  Mem nursery_top_ = in_machine(&workshop_.machine, heap_.nursery().top_address());
  Label resume_ = emit_.newLabel();
  Label leave_ = emit_.newLabel();
};

}  // namespace

Gateway::Gateway(Workshop& workshop) { GatewayWriter{workshop, *this}.write(); }

Mem emit_target_search(Emitter& emit, const Mem& target_rows,
                       const std::function<void(CondCode)>& jump_if) {
  emit.imul(x86::edx, x86::eax, TargetCache::spread);
  emit.and_(x86::edx, TargetCache::offset_mask);
  emit.add(rdx, target_rows);
  emit.cmp(x86::eax, x86::dword_ptr(rdx, offsetof(TargetCache::Row, key)));
  jump_if(CondCode::kNotEqual);
  return x86::qword_ptr(rdx, offsetof(TargetCache::Row, code));
}

Mem emit_return_by_word(Emitter& emit, const Mem& target_rows,
                        const std::function<void(CondCode)>& jump_if) {
  const Mem word = record_cell(-1).cloneResized(4);
  emit.mov(x86::eax, word.cloneAdjusted(4));
  emit.lea(x86::eax, x86::ptr(rax, rax, 0, TargetCache::returning));
  const Mem target = emit_target_search(emit, target_rows, jump_if);
  emit.mov(x86::eax, word);
  emit.and_(x86::eax, distance_bytes_mask);
  emit.sub(record_register, rax);
  return target;
}

}  // namespace mtvm::vm::native::x86_64

// The common cases of Stack::capture, Stack::reset and Stack::underflow: those in which the stack
// is all on its first page, as it is for a while after any capture. Each changes nothing until it
// knows that it will succeed, and otherwise leaves the whole call or return to the evaluator.

#include "vm/bytecode/return_word.h"
#include "vm/machine.h"
#include "vm/native/x86_64/translator.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm::native::x86_64 {
namespace {

constexpr std::int32_t first_record_offset = Stack::first_record * cell_size;

constexpr std::int32_t offset_of(Stack::SavedField field) { return (1 + field) * cell_size; }

}  // namespace

// Leaves the address of the page's frame in `frame`. For page 0 that is its table entry.
void CodeTranslator::require_first_stack_page(const Gp& frame, const Label& otherwise) {
  const memory::Pager& pager = workshop_.machine.stack().pager();
  emit_.mov(frame, table_entry(pager.table<Access::write>()));
  emit_.mov(rax, record_register);
  emit_.sub(rax, frame);
  emit_.cmp(rax, pager.page_size());
  emit_.jae(otherwise);
}

// The general path needs the two arguments: the receiver, and the primitive's closure.
void CodeTranslator::capture_continuation(const Label& general) {
  const Gp receiver = word_register(0);
  const Gp bytes = word_register(2);
  const Gp record = word_register(3);
  const Gp index = word_register(4);
  const Gp saved = word_register(5);
  const Gp new_top = word_register(6);
  const Gp link = word_register(7);  // Points at the cell that is to hold the next saved record.
  const Mem innermost = near(&exchange_.arguments[0]);
  const Mem first_record = near(&exchange_.arguments[1]);
  const Mem receivers_page = near(&exchange_.arguments[2]);

  require_first_stack_page(index, general);
  emit_.add(index, first_record_offset);
  emit_.mov(first_record, index);
  emit_.lea(rax, x86::ptr(receiver, -static_cast<int>(Tag::closure)));
  emit_.test(x86::al, Value::tag_mask);
  emit_.jnz(general);
  emit_.j(test_page(Access::read), general);
  emit_.mov(receivers_page, heap_entry_register);
  use_allocation_page();
  emit_.lea(link, innermost);
  emit_.mov(record, record_register);
  emit_.mov(new_top, nursery_top_register);

  const Label next_record = emit_.newLabel();
  const Label next_register = emit_.newLabel();
  const Label done = emit_.newLabel();
  emit_.bind(next_record);
  emit_.cmp(record, first_record);
  emit_.je(done);
  emit_.mov(rdx, x86::qword_ptr(record, -static_cast<int>(cell_size)));
  emit_.mov(bytes.r32(), x86::edx);
  emit_.and_(bytes.r32(), distance_bytes_mask);
  emit_.sub(record, bytes);
  emit_.sub(bytes.r32(), cell_size);  // Of the registers, without the return word.
  emit_.lea(saved, x86::ptr(heap_entry_register, new_top));
  emit_.lea(rax, x86::ptr(new_top, static_cast<int>(Tag::object)));
  emit_.lea(new_top,
            x86::ptr(new_top, bytes, 0, offset_of(Stack::saved_registers) + granule_size - 1));
  emit_.and_(new_top, -static_cast<int>(granule_size));
  emit_.cmp(new_top, near(&exchange_.allocation_limit));
  emit_.ja(general);
  emit_.mov(x86::qword_ptr(link), rax);
  emit_.lea(link, x86::ptr(saved, offset_of(Stack::saved_caller)));
  emit_.imul(rax, bytes, (1 << Header::length_shift) / cell_size);
  emit_.add(rax, Header{Kind::saved_record, Stack::saved_registers}.cell().bits());
  emit_.mov(x86::qword_ptr(saved), rax);
  emit_.mov(x86::qword_ptr(saved, offset_of(Stack::saved_return_word)), rdx);
  emit_.test(bytes, bytes);
  emit_.jz(next_record);
  emit_.shr(x86::edx, ReturnWord::mask_shift);
  emit_.or_(rdx, -(1 << ReturnWord::mask_width));
  emit_.xor_(index.r32(), index.r32());
  emit_.bind(next_register);
  emit_.shr(rdx, 1);
  emit_.sbb(rax, rax);  // All ones if the register is live, and else zero.
  emit_.and_(rax, x86::qword_ptr(record, index));
  emit_.mov(x86::qword_ptr(saved, index, 0, offset_of(Stack::saved_registers)), rax);
  emit_.add(index, cell_size);
  emit_.cmp(index, bytes);
  emit_.jb(next_register);
  emit_.jmp(next_record);

  emit_.bind(done);
  const Mem pages_link = x86::qword_ptr(record, -first_record_offset);
  emit_.mov(rax, pages_link);
  emit_.mov(x86::qword_ptr(link), rax);
  emit_.mov(nursery_top_register, new_top);
  emit_.mov(record_register, record);
  emit_.mov(heap_entry_register, receivers_page);
  emit_.mov(x86::eax, part_of(receiver, code_displacement).cloneResized(4));
  emit_.mov(word_register(1), receiver);
  emit_.mov(word_register(0), innermost);
  emit_.mov(pages_link, word_register(0));
  emit_.lea(x86::eax, x86::ptr(rax, rax, 0, 1));
  find_target();
  emit_.jmp(gateway_.call_afresh);
}

void CodeTranslator::resume_continuation(const Label& general) {
  require_first_stack_page(rdx, general);
  emit_.mov(x86::qword_ptr(rdx), word_register(0));
  emit_.lea(record_register, x86::ptr(rdx, first_record_offset));
  emit_.mov(word_register(0), word_register(1));
  emit_.jmp(gateway_.return_afresh);
}

// The landing of the Underflow stub. The record pointer is one cell below the page's first record.
Code CodeTranslator::translate_underflow() {
  const Gp frame = word_register(1);
  const Gp saved = word_register(2);
  const Gp bytes = word_register(3);
  const Label general = emit_.newLabel();
  const Label next_register = emit_.newLabel();
  const Label done = emit_.newLabel();
  Machine& machine = workshop_.machine;

  begin_at(CodeSpace::underflow_stub);
  test_code_page(address_);
  emit_.je(general);
  emit_.cmp(record_register, in_machine(&machine, machine.attention().limit_address()));
  emit_.ja(general);
  require_first_stack_page(frame, general);
  emit_.mov(saved, x86::qword_ptr(frame));
  emit_.sub(saved, Tag::object);
  emit_.test(saved.r8(), Value::tag_mask);
  emit_.jnz(general);
  emit_.mov(rax, saved);
  emit_.j(test_page(Access::read), general);
  emit_.mov(rdx, part_of(saved, offset_of(Stack::saved_return_word)));
  emit_.mov(bytes.r32(), x86::edx);
  emit_.and_(bytes.r32(), distance_bytes_mask);
  // Its last cell must be on the same page.
  emit_.lea(rax, x86::ptr(saved, bytes, 0, offset_of(Stack::saved_caller) - cell_size));
  emit_.xor_(rax, saved);
  emit_.shr(rax, machine.heap().pager().page_shift());
  emit_.jnz(general);

  emit_.add(saved, heap_entry_register);
  emit_.mov(rax, x86::qword_ptr(saved, offset_of(Stack::saved_caller)));
  emit_.mov(x86::qword_ptr(frame), rax);
  emit_.lea(record_register, x86::ptr(frame, bytes, 0, first_record_offset));
  emit_.mov(record_cell(-1), rdx);
  emit_.sub(bytes.r32(), cell_size);
  emit_.jz(done);
  emit_.bind(next_register);
  emit_.mov(rax, x86::qword_ptr(saved, bytes, 0, offset_of(Stack::saved_registers) - cell_size));
  emit_.mov(x86::qword_ptr(frame, bytes, 0, first_record_offset - cell_size), rax);
  emit_.sub(bytes.r32(), cell_size);
  emit_.jnz(next_register);
  emit_.bind(done);
  const Mem target = emit_return_by_word(emit_, gateway_.target_rows, [&](CondCode absent) {
    emit_.j(absent, asmjit::Imm(gateway_.return_generally));
  });
  emit_.jmp(target);

  emit_.bind(general);
  emit_.add(record_register, cell_size);
  emit_.jmp(gateway_.return_generally);
  return finish_and_seal();
}

}  // namespace mtvm::vm::native::x86_64

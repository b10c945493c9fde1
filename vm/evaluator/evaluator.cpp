#include "vm/evaluator/evaluator.h"

#include <fmt/core.h>

#include "memory/check.h"
#include "memory/system/out_of_memory.h"
#include "vm/data/objects.h"
#include "vm/evaluator/tiering.h"
#include "vm/machine_options.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm {

Evaluator::Evaluator(Machine& machine) : machine_(machine) {
  if (machine.options().native != NativeCode::off) tiering_ = std::make_unique<Tiering>(*this);
}

Evaluator::~Evaluator() = default;

Value Evaluator::run(Value procedure, std::span<const Value> arguments) {
  stack_.reset(Value::boolean(false));
  code_.suspend(CodeSpace::underflow_stub);
  called_primitive_ = nullptr;
  Value raised = Value::absent();
  for (;;) {
    try {
      registers_.record = stack_.resume();
      make_room(0);
      machine_.check_interrupt();
      put_arguments(
          [&](std::size_t index) {
            return index < arguments.size() ? arguments[index] : Value::absent();
          },
          [&] { return arguments.size(); });
      call_closure(procedure, arguments.size());
      is_counting_ = stack_pager_.observed();
      const std::unique_ptr<bool, void (*)(bool*)> dispatching{&(is_dispatching_ = true),
                                                               [](bool* flag) { *flag = false; }};
      if (is_counting_ || !tiering_ || !tiering_->is_worthwhile()) {
        is_counting_ ? run_observed() : run_plain();
        return result_;
      }
      raised = tiering_->run();
      if (raised.is_absent()) return result_;
    } catch (const Error& error) {
      raised = prepare_raise(error);
    } catch (const std::bad_alloc& failure) {
      raised = prepare_raise(Error(memory::message_of(failure), {}, ErrorKind::limit));
    } catch (const Interrupted&) {
      push_place();
      throw;
    }
    if (!raise_) throw Uncaught{raised};
    procedure = machine_.symbols().load(*raise_);
    arguments = {&raised, 1};
  }
}

// Under --move-frames, a pointer that has gone stale finds poison, which passes neither test.
void Evaluator::check_registers(const Registers& registers) const {
  const Opcode opcode = registers.pc->opcode;
  MTVM_VERIFY(is_opcode(opcode), "the program counter points at an instruction in a live frame");
  if (opcode == Opcode::Underflow) return;  // It runs below a page's first record.
  const ReturnWord word{registers.record[-1]};
  MTVM_VERIFY(
      word.cell().is_fixnum() && word.distance() >= 1 && word.distance() <= stack_.register_limit(),
      "the record pointer points just above a return word in a live frame");
}

// An ArgumentError's message starts with the name of the procedure that the program called, which
// may be a library's procedure that uses the primitive.
std::string Evaluator::message_of(const Error& error) {
  if (dynamic_cast<const ArgumentError*>(&error) == nullptr) return error.what();
  const Origin origin = code_.origin(code_.current());
  const Primitive* primitive = called_primitive_ != nullptr ? called_primitive_ : origin.primitive;
  if (primitive != nullptr && !primitive->library.empty()) {
    return fmt::format("{}: {}", primitive->name, error.what());
  }
  if (called_primitive_ != nullptr || !origin.procedure.is_symbol()) return error.what();
  return fmt::format("{}: {}", machine_.symbols().name(origin.procedure), error.what());
}

// Gives up the top record, keeping only a return word that tells a backtrace where it had got to.
void Evaluator::push_place() {
  Value* record = stack_.resume();
  const CodeAddress site = code_.current();
  const bool is_callee = traits(unfused(code_.read(site)->opcode)).is_call();
  if (is_callee || site == CodeSpace::underflow_stub) return;
  record[0] = ReturnWord::dead_end(site + 1).cell();
  stack_.suspend(record + 1, 0);
}

// Readies the stack for a call of `raise`, and returns the error object to pass to it.
Value Evaluator::prepare_raise(const Error& error) {
  const std::string message = message_of(error);
  called_primitive_ = nullptr;

  push_place();
  // A handler cannot return to the code that failed, so at a limit its records make room.
  const bool is_limit =
      error.kind() == ErrorKind::limit || error.kind() == ErrorKind::stack_overflow;
  if (is_limit || !stack_.can_grow()) stack_.abandon();
  code_.suspend(CodeSpace::underflow_stub);

  return make_error_object(machine_, Error(message, error.irritants(), error.kind()));
}

}  // namespace mtvm::vm

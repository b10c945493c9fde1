#pragma once

// The evaluator's one `switch`. plain.cpp and observed.cpp instantiate it.

#include "vm/evaluator/evaluator.h"
#include "vm/evaluator/steps/steps.h"

namespace mtvm::vm {

// A tally that is added to the machine's counters before each slow path, where an Effect::machine
// primitive may read them, and also when the evaluator returns or throws.
class PostedTally : public Tally {
 public:
  explicit PostedTally(Machine& machine) : machine_(machine) {}
  PostedTally(const PostedTally&) = delete;
  PostedTally& operator=(const PostedTally&) = delete;
  ~PostedTally() { post(); }

  [[gnu::noinline]] void post() {
    memory::Counters& stack = machine_.stack().pager().counters();
    stack.accesses += std::exchange(stack_accesses, 0);
    stack.allocations += std::exchange(stack_allocations, 0);
    machine_.code().pager().counters().accesses += instructions;
    machine_.instructions() += std::exchange(instructions, 0);
  }

 private:
  Machine& machine_;
};

// It is flattened, so that every step is inlined and `cpu` stays in machine registers.
template <memory::Observation observation>
void Evaluator::dispatch() {
  // With nothing to destroy here, an error passes through the plain evaluator in less time.
  auto tally = [&] {
    if constexpr (observation == memory::Observation::on) {
      return PostedTally{machine_};
    } else {
      return Tally{};
    }
  }();
  steps::Processor<observation> cpu{machine_, tally, registers_};
  for (;;) {
    if constexpr (checked_build) check_registers(cpu.registers());
    Opcode opcode = cpu.pc()->opcode;
    if (observation == memory::Observation::on && tracer_) [[unlikely]] {
      opcode = tracer_(cpu.registers().address(), opcode);
    }
    switch (opcode) {
      using enum Step;
#define MTVM_CASE(label, ...)                      \
  case Opcode::label:                              \
    if (cpu.template run<__VA_ARGS__>()) continue; \
    break;
#define MTVM_OPCODE(name, format, primitive) MTVM_CASE(name, name)
#define MTVM_FUSION(...) MTVM_CASE(MTVM_FUSED_NAME(__VA_ARGS__), __VA_ARGS__)
#include "vm/bytecode/fusions.h"
#include "vm/bytecode/opcodes.h"
#undef MTVM_FUSION
#undef MTVM_OPCODE
#undef MTVM_CASE
      default: __builtin_unreachable();
    }
    registers_ = cpu.registers();
    if constexpr (observation == memory::Observation::on) tally.post();
    slow_step(unfused(cpu.pc()->opcode));
    if (has_finished()) return;
    cpu.continue_at(registers_);
  }
}

}  // namespace mtvm::vm

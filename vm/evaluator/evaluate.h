#pragma once

// The evaluator: one `switch`. plain.cpp and observed.cpp instantiate it.

#include "vm/evaluator/fast_paths.h"
#include "vm/evaluator/slow_paths.h"

namespace mtvm::vm {

// Posted before each slow path, where an Effect::machine primitive may read the counters, and
// however the evaluator is left.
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

// Flattened so that the fast paths' state stays in
// machine registers.
template <memory::Observation observation>
[[gnu::flatten, gnu::noinline]] void evaluate_instructions(Machine& machine, SlowPaths& slow) {
  PostedTally tally{machine};
  FastPaths<observation> fast{machine, tally, slow.registers()};
  for (;;) {
    Opcode opcode = fast.opcode();
    if (observation == memory::Observation::on && slow.tracer()) [[unlikely]] {
      opcode = unfused(opcode);
      slow.tracer()(fast.registers().address(), opcode);
    }
    switch (opcode) {
      using enum Step;
#define MTVM_CASE(label, ...)                       \
  case Opcode::label:                               \
    if (fast.template run<__VA_ARGS__>()) continue; \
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
    if constexpr (observation == memory::Observation::on) tally.post();
    slow.registers() = fast.registers();
    slow.step();
    if (slow.has_finished()) return;
    fast.continue_at(slow.registers());
  }
}

}  // namespace mtvm::vm

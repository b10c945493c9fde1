// The evaluator: one `switch`, instantiated plain and observed.

#include "vm/evaluator/fast_paths.h"
#include "vm/evaluator/slow_paths.h"

namespace mtvm::vm {
namespace {

// Runs until the outermost procedure returns. Flattened so that the fast paths' state stays in
// machine registers.
template <memory::Observation observation>
[[gnu::flatten, gnu::noinline]] void evaluate(Machine& machine, SlowPaths& slow) {
  FastPaths<observation> fast{machine, slow.registers()};
  for (;;) {
    switch (fast.opcode()) {
      using enum Opcode;
#define MTVM_CASE(label, ...)                       \
  case label:                                       \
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
    slow.registers() = fast.registers();
    slow.step();
    if (slow.has_finished()) return;
    fast.continue_at(slow.registers());
  }
}

}  // namespace

Value Machine::call(Value procedure, std::span<const Value> arguments) {
  auto& slow = state<SlowPaths>();
  slow.prepare_start(procedure, arguments);
  for (;;) {
    try {
      slow.make_pending_call();
      if (slow.has_finished()) return slow.result();
      if (heap_.pager().observed()) {
        evaluate<memory::Observation::on>(*this, slow);
      } else {
        evaluate<memory::Observation::off>(*this, slow);
      }
      return slow.result();
    } catch (const Error& error) {
      slow.prepare_raise(error);
    }
  }
}

}  // namespace mtvm::vm

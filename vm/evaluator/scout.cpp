#include "vm/evaluator/scout.h"

#include <algorithm>
#include <new>

#include "memory/paged_memory.h"
#include "memory/space/preview.h"
#include "vm/evaluator/evaluator.h"
#include "vm/evaluator/guesses.h"
#include "vm/evaluator/lookout.h"
#include "vm/evaluator/steps/steps.h"

namespace mtvm::vm {
namespace {

constexpr Value unknown = Value::unknown();

// What a step sees of one space during a preview. In place of a page that is not at hand it gets a
// spare one, and `missed` is set so that the scout throws away what the step did.
struct PreviewedSpace {
  template <memory::Access access>
  [[nodiscard]] std::uintptr_t find(std::uint64_t page, std::size_t /*cells*/) const {
    return view.find<access>(page);
  }
  // It is inlined so that the address of the Processor that holds this never escapes.
  [[nodiscard]] std::uintptr_t miss(std::uint64_t page, memory::Access access) const {
    const std::uintptr_t entry = missed ? 0 : view.open(page, access);
    missed = entry == 0;
    return missed ? reinterpret_cast<std::uintptr_t>(spare_page) - (page << shift) : entry;
  }

  memory::Preview::View& view;
  unsigned shift;
  std::byte* spare_page;
  bool& missed;
};

using ScoutProcessor = steps::Processor<memory::Observation::off, PreviewedSpace>;

// The steps of the Primitive instructions find this in preference to their own.
steps::Flow call_primitive(ScoutProcessor& cpu, const Value* arguments, std::size_t count) {
  cpu.suspend();
  const Primitive& primitive = cpu.machine().code().primitive(cpu.pc()->primitive());
  return cpu.result(call_in_preview(cpu.machine(), primitive, arguments, count));
}

// Whether the instruction looks at the register in this field, and does not only pass it on.
constexpr bool needs_operand(Opcode opcode, std::size_t field) {
  using enum Opcode;
  const OpcodeTraits& format = traits(opcode);
  const bool is_stored = !format.writes() && !format.branches() && opcode != ByteSet &&
                         opcode != TailCallClosure && field == format.fields.rfind('r');
  return format.fields[field] == 'r' && !is_stored && opcode != Cons && opcode != Move &&
         !format.has(Feature::primitive_number);
}

// Whether the primitive only stores this argument, in an object that it makes or is given.
bool only_stores(const Primitive& primitive, std::size_t index, std::size_t count) {
  return primitive.intrinsic == Intrinsic::list || primitive.intrinsic == Intrinsic::vector ||
         primitive.intrinsic == Intrinsic::values ||
         (index != 0 && index + 1 == count &&
          (primitive.effect == Effect::mutates || primitive.effect == Effect::machine));
}

}  // namespace

Value call_in_preview(Machine& machine, const Primitive& primitive, const Value* arguments,
                      std::size_t count) {
  if (!primitive.is_confined()) {
    if (primitive.effect == Effect::machine || primitive.has(Trait::fails)) memory::end_preview();
    return unknown;
  }
  for (std::size_t index = 0; index < std::min<std::size_t>(count, max_register_arguments);
       ++index) {
    if (arguments[index] == unknown && !only_stores(primitive, index, count)) return unknown;
  }
  // `Pass::run` would catch this too. Unwinding less far takes an eighth off hash-join.scm.
  try {
    return primitive.function(machine, arguments, count);
  } catch (const memory::NotAtHand&) {
    return unknown;
  }
}

// What one pass leaves for the next.
struct Scout::Experience {
  Guesses guesses;
  Lookout lookout;
};

// One pass. The evaluator's `registers_` say where it is, except while `dispatch` has them.
class Scout::Pass {
 public:
  Pass(Scout& scout, memory::Preview& preview)
      : machine_(scout.machine_),
        evaluator_(scout.evaluator_),
        guesses_(scout.experience_->guesses),
        lookout_(scout.experience_->lookout),
        preview_(preview),
        activity_(static_cast<const Activity&>(evaluator_)),
        bookmark_(machine_) {
    evaluator_.is_counting_ = true;  // The pagers seem observed, but that must start no `switch`.
  }
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass() { static_cast<Activity&>(evaluator_) = activity_; }

  // Ends by throwing PreviewEnds.
  [[noreturn]] void run() {
    const Opcode faulting = unfused(machine_.code().read(machine_.code().current())->opcode);
    if (evaluator_.called_primitive_ != nullptr || faulting == Opcode::IfAlike ||
        traits(faulting).has(Feature::primitive_number)) {
      lookout_.look(preview_, machine_.primitive_arguments());
    }
    for (;;) {
      try {
        skip_suspended();
        dispatch();
      } catch (const memory::NotAtHand&) {
        continue;
      } catch (const Error&) {
        preview_.spend(memory::Preview::exception_work);
      }
    }
  }

 private:
  PreviewedSpace space(memory::Space which) {
    return {preview_.view(which), machine_.memory().pager(which).page_shift(),
            preview_.spare_page(), missed_};
  }

  [[noreturn, gnu::flatten, gnu::noinline]] void dispatch() {
    Tally unused;
    ScoutProcessor cpu{machine_,
                       unused,
                       registers_,
                       space(memory::Space::heap),
                       space(memory::Space::symbol),
                       space(memory::Space::code)};
    for (;;) {
      preview_.spend(1);
      // Fused runs are taken an instruction at a time, since any of them may have to be skipped.
      switch (unfused(cpu.pc()->opcode)) {
#define MTVM_OPCODE(name, format, primitive) \
  case Opcode::name:                         \
    perform<Opcode::name>(cpu);              \
    break;
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
        default: __builtin_unreachable();
      }
    }
  }

  template <Opcode opcode>
  void perform(ScoutProcessor& cpu) {
    const Registers start = cpu.registers();
    const bool can_run = has_operands<opcode>(cpu);
    const bool is_done = can_run && cpu.run<step_of(opcode)>();
    if (is_done && !missed_) [[likely]] {
      if constexpr (traits(opcode).has(Feature::test)) {
        constexpr unsigned words = traits(opcode).words;
        guesses_.note(start.address(), cpu.pc() != start.pc + words);
      }
      return;
    }
    if (can_run && !missed_) {
      registers_ = cpu.registers();
      take_slow_path();
    } else {
      registers_ = start;
      skip(opcode);
    }
    cpu.continue_at(registers_);
  }

  template <Opcode opcode>
  bool has_operands(ScoutProcessor& cpu) {
    const Instruction instruction = *cpu.pc();
    constexpr std::array needs{needs_operand(opcode, 0), needs_operand(opcode, 1),
                               needs_operand(opcode, 2)};
    if ((needs[0] && cpu.get(instruction.a) == unknown) ||
        (needs[1] && cpu.get(instruction.b) == unknown) ||
        (needs[2] && cpu.get(instruction.c) == unknown)) {
      return false;
    }
    if constexpr (opcode == Opcode::CallClosure || opcode == Opcode::TailCallClosure) {
      // The step goes wherever the closure's header says, so that must be the real one.
      const Value closure = cpu.get(instruction.c);
      if (!closure.is_procedure()) return false;
      const Header header{cpu.load(steps::untagged(closure, Tag::closure))};
      return !missed_ && header.is(Kind::closure);
    } else if constexpr (opcode == Opcode::Return) {
      if (ReturnWord{cpu.get(-1)}.is_dead_end()) memory::end_preview();
    }
    return true;
  }

  [[gnu::noinline]] void take_slow_path() {
    constexpr std::int64_t slow_path_work = 8;
    preview_.spend(slow_path_work);
    evaluator_.slow_step(unfused(registers_.pc->opcode));
    if (evaluator_.has_finished()) memory::end_preview();
  }

  // Goes past the instruction that has not begun, or has had only effects that do not matter.
  [[gnu::noinline]] void skip(Opcode opcode) {
    missed_ = false;
    const OpcodeTraits& format = traits(opcode);
    if (leaves_procedure(opcode)) {
      if (format.is_call()) evaluator_.push_record();
      return evaluator_.return_value(unknown);
    }
    if (format.writes()) registers_.record[registers_.pc->a] = unknown;
    const bool jumps =
        format.has(Feature::test) && guesses_.takes(registers_.address(), preview_.pages_asked());
    registers_.pc += jumps ? registers_.pc->offset : static_cast<int>(format.words);
  }

  // Goes past the instruction at which the machine was last suspended: the one that made the fault,
  // or one that has thrown since. If that is a call, it has pushed its record by then.
  void skip_suspended() {
    evaluator_.called_primitive_ = nullptr;
    registers_.record = machine_.stack().resume();
    evaluator_.go_to(machine_.code().current());
    const Opcode opcode = unfused(registers_.pc->opcode);
    if (opcode == Opcode::Underflow) memory::end_preview();
    skip(leaves_procedure(opcode) ? Opcode::TailCall : opcode);
  }

  Machine& machine_;
  Evaluator& evaluator_;
  Registers& registers_ = evaluator_.registers_;
  Guesses& guesses_;
  Lookout& lookout_;
  memory::Preview& preview_;
  const Activity activity_;
  const Machine::PreviewBookmark bookmark_;
  bool missed_ = false;
};

Scout::Scout(Machine& machine, Evaluator& evaluator) : machine_(machine), evaluator_(evaluator) {
  machine.memory().set_previewer(this);
}

Scout::~Scout() { machine_.memory().set_previewer(nullptr); }

// An Effect::machine primitive may be in the middle of changing the stack or the code.
bool Scout::can_start() const {
  const Primitive* called = evaluator_.called_primitive_;
  return evaluator_.is_dispatching_ && (called == nullptr || called->effect != Effect::machine) &&
         machine_.code().current() != CodeSpace::underflow_stub;
}

void Scout::run(memory::Preview& preview) {
  try {
    if (!experience_) experience_ = std::make_unique<Experience>();
    Pass{*this, preview}.run();
  } catch (const memory::PreviewEnds&) {
    experience_->guesses.end_pass(preview.pages_asked(), !preview.is_full());
  } catch (const std::bad_alloc&) {
    // The program itself may never need the memory that the scout was refused.
  }
}

}  // namespace mtvm::vm

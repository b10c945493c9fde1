// The validator checks each instruction's operands and targets, then finds which registers are live
// before each instruction, and checks return words, fused runs and calls against that. It shares no
// analysis with the compiler, whose work it checks.

#include "vm/code/validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "memory/check.h"
#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"
#include "vm/bytecode/register_set.h"
#include "vm/bytecode/return_word.h"
#include "vm/code/entry_point.h"
#include "vm/spaces/stack.h"

// `at` is the index of the instruction's first word.
#define MTVM_RULE(at, condition, rule) MTVM_VERIFY(condition, describe(at, rule))

namespace mtvm::vm {
namespace {

static_assert(Stack::max_register_limit <= 64);

class Validator {
 public:
  Validator(Machine& machine, CodeAddress start, std::span<const Instruction> words)
      : machine_(machine), start_(start), words_(words), facts_(words.size() + 1) {}

  void run() {
    find_instructions();
    for (const std::size_t at : instructions_) {
      check_registers(at);
      check_operands(at);
      check_successors(at);
    }
    find_live_registers();
    for (const std::size_t at : instructions_) {
      if (format(at).is_call()) check_return_word(at);
      check_fused_run(at);
      check_direct_call(at);
    }
    for (const std::size_t at : instructions_) {
      if (opcode(at) == Opcode::Entry) check_entry(at);
    }
  }

 private:
  static constexpr std::size_t nowhere = ~std::size_t{0};

  // What is known of the instruction that starts at a word.
  struct Facts {
    std::size_t procedure = nowhere;  // Its Entry; `nowhere` unless an instruction starts here.
    std::size_t next = nowhere;
    std::size_t target = nowhere;  // Of a branch or a FarJump.
    RegisterSet reads = 0;
    RegisterSet live = 0;  // Before it runs.
  };

  [[nodiscard]] Opcode opcode(std::size_t at) const { return unfused(words_[at].opcode); }
  [[nodiscard]] const OpcodeTraits& format(std::size_t at) const { return traits(opcode(at)); }
  [[nodiscard]] Value data(std::size_t at) const { return words_[at + 1].data(); }
  [[nodiscard]] std::array<std::uint8_t, 4> fields(std::size_t at) const {
    return {words_[at].a, words_[at].b, words_[at].c, words_[at].d};
  }
  [[nodiscard]] CodeAddress address(std::size_t at) const {
    return start_ + static_cast<std::int64_t>(at);
  }
  [[nodiscard]] std::uint64_t page(std::size_t at) const {
    return static_cast<std::uint64_t>(address(at)) >> machine_.code().pager().page_shift();
  }
  // The index of the word at an address, which is not below `words_.size()` if it lies elsewhere.
  [[nodiscard]] std::size_t index(CodeAddress place) const {
    const auto bytes = static_cast<std::size_t>(place) - static_cast<std::size_t>(start_);
    return bytes % sizeof(Instruction) == 0 ? bytes / sizeof(Instruction) : nowhere;
  }
  [[nodiscard]] bool is_in_procedure_of(std::size_t at, std::size_t other) const {
    return other < words_.size() && facts_[other].procedure == facts_[at].procedure;
  }
  [[nodiscard]] EntryPoint entry(std::size_t at) const {
    return decode_entry(machine_.code(), address(at), &words_[at]);
  }
  [[nodiscard]] std::string describe(std::size_t at, std::string_view rule) const {
    return fmt::format("{} at {:04x}: {}", is_opcode(words_[at].opcode) ? format(at).name : "word",
                       static_cast<std::uint32_t>(address(at)), rule);
  }

  [[nodiscard]] bool is_entry(CodeAddress place) const {
    if (const std::size_t at = index(place); at < words_.size()) {
      return facts_[at].procedure == at;
    }
    memory::PagedSpace& space = machine_.memory().space(memory::Space::code);
    const auto offset = static_cast<std::uint64_t>(place);
    if (offset % sizeof(Instruction) != 0 || offset >= CodeSpace::capacity) return false;
    std::vector<Instruction> copy(space.page_size() / sizeof(Instruction));
    space.read_pages(std::array{memory::PageRead{memory::PageId{offset >> space.page_shift()},
                                                 reinterpret_cast<std::byte*>(copy.data())}});
    return copy[offset % space.page_size() / sizeof(Instruction)].opcode == Opcode::Entry;
  }

  void find_instructions() {
    std::size_t procedure = nowhere;
    bool is_padding = true;  // A Nothing after a dead end only fills the page.
    for (std::size_t at = 0; at < words_.size(); at += format(at).words) {
      MTVM_RULE(at, is_opcode(words_[at].opcode), "an instruction starts with an opcode");
      const std::size_t last = at + format(at).words - 1;
      MTVM_RULE(at, last < words_.size() && page(last) == page(at),
                "an instruction lies whole in one page");
      if (opcode(at) == Opcode::Entry) procedure = at;
      facts_[at].procedure = procedure;
      if (is_padding && opcode(at) == Opcode::Nothing) {
        facts_[at].next = last + 1;  // It may be a label's own Nothing, which a jump reaches.
      } else {
        MTVM_RULE(at, procedure != nowhere, "a procedure starts with an Entry");
        is_padding = !goes_on(at);
        instructions_.push_back(at);
      }
    }
  }

  [[nodiscard]] bool goes_on(std::size_t at) const {
    if (opcode(at) != Opcode::Entry) return !format(at).has(Feature::dead_end);
    return static_cast<Convention>(words_[at].b) != Convention::primitive &&
           data(at).bits() != impossible_argument_count;
  }

  // Also notes what the instruction reads.
  void check_registers(std::size_t at) {
    const Instruction& word = words_[at];
    const auto within_record = [&](std::size_t first, std::size_t count) {
      MTVM_RULE(at, first + count <= machine_.stack().register_limit(),
                "registers lie within the record");
      return count == 0 ? 0 : registers_below(count) << first;
    };
    RegisterSet& reads = facts_[at].reads;
    for (std::size_t field = 0; field < 4; ++field) {
      const char use = format(at).fields[field];
      if (use == 'w') within_record(fields(at)[field], 1);
      if (use == 'r') reads |= within_record(fields(at)[field], 1);
    }
    if (format(at).has(Feature::register_list)) {
      MTVM_RULE(at, word.c <= sizeof(Instruction), "a list of registers fits its word");
      for (std::size_t listed = 0; listed < word.c; ++listed) {
        reads |= within_record(words_[at + 2].listed_register(listed), 1);
      }
    }
    if (opcode(at) == Opcode::PrimitiveN) reads |= within_record(word.b, word.c);
    if (opcode(at) == Opcode::Clear) within_record(word.a, std::bit_width(word.address()));
    if (opcode(at) == Opcode::SafePoint) within_record(word.record_distance(), 1);
    if (passes_arguments(at)) {
      const std::size_t first = format(at).is_call() ? word.record_distance() : 0;
      reads |= within_record(first, word.b);
      // Before it has room of its own, the callee may add an empty rest list and its closure.
      within_record(first + word.b, 2);
    }
    if (format(at).is_call()) reads |= kept_by_call(at);
  }

  [[nodiscard]] bool passes_arguments(std::size_t at) const {
    using enum Opcode;
    return std::ranges::count(std::array{Call, CallClosure, TailCall, TailCallClosure},
                              opcode(at)) != 0;
  }

  // The registers that the collector will take for values while the callee runs.
  [[nodiscard]] RegisterSet kept_by_call(std::size_t at) const {
    RegisterSet kept = 0;
    for (std::size_t below = 0; below < words_[at].a; ++below) {
      if (ReturnWord{data(at)}.is_live(below)) kept |= only_register(below);
    }
    return kept;
  }

  void check_operands(std::size_t at) const {
    using enum Opcode;
    const Instruction& word = words_[at];
    if (format(at).has(Feature::test)) MTVM_RULE(at, word.d <= 1, "a test's outcome is 0 or 1");
    if (format(at).has(Feature::cell)) {
      MTVM_RULE(at, word.address() % cell_size == 0, "a cell's address is aligned");
    }
    if (format(at).has(Feature::wide_value)) {
      MTVM_RULE(at, !word.immediate().is_pointer(), "code holds no heap address");
      MTVM_RULE(at, opcode(at) == Constant || word.immediate().is_fixnum(),
                "an immediate addend or index is a fixnum");
    }
    if (opcode(at) == LongConstant || opcode(at) == IfSameAs) {
      MTVM_RULE(at, !data(at).is_pointer(), "code holds no heap address");
    }
    if (opcode(at) == RecordRef || opcode(at) == RecordSet) {
      const Header header{data(at)};
      MTVM_RULE(at, header.is(Kind::record) && word.address() / cell_size < header.length(),
                "a field belongs to its record type");
    }
    if (opcode(at) == CallClosure || opcode(at) == TailCallClosure) {
      MTVM_RULE(at, word.b <= max_register_arguments, "a closure's arguments fit in registers");
    }
    if (opcode(at) == Entry && static_cast<Convention>(word.b) == Convention::primitive) {
      MTVM_RULE(at, data(at).bits() < machine_.code().primitive_count(), "the primitive exists");
    }
    if (format(at).has(Feature::primitive_number)) check_primitive(at);
    if (format(at).has(Feature::register_list)) check_new_object(at);
  }

  void check_primitive(std::size_t at) const {
    const Instruction& word = words_[at];
    MTVM_RULE(at, word.primitive() < machine_.code().primitive_count(), "the primitive exists");
    const Primitive& primitive = machine_.code().primitive(word.primitive());
    const std::size_t count =
        opcode(at) == Opcode::PrimitiveN
            ? word.c
            : static_cast<std::size_t>(std::ranges::count(format(at).fields, 'r'));
    MTVM_RULE(at, primitive.accepts(count) && count <= max_register_arguments,
              "the primitive takes that many arguments");
    MTVM_RULE(at, primitive.effect != Effect::machine,
              "a primitive that uses the stack or the code is called as a procedure");
  }

  void check_new_object(std::size_t at) const {
    const Instruction& word = words_[at];
    const Header header{data(at)};
    MTVM_RULE(at, data(at).has_tag(Tag::header) && header.kind() < Kind::forwarded,
              "a new object has a header");
    MTVM_RULE(at,
              static_cast<Tag>(word.b) == (header.is(Kind::closure) ? Tag::closure : Tag::object),
              "a new object's tag suits its header");
    MTVM_RULE(at, word.c <= header.length(), "the listed fields fit the new object");
    if (opcode(at) != Opcode::Make) {
      const auto fixed = static_cast<unsigned>(opcode(at)) - static_cast<unsigned>(Opcode::Make);
      MTVM_RULE(at, word.c == fixed && header.length() == fixed,
                "the new object has as many fields as the opcode says");
    }
    if (header.is(Kind::closure)) {
      MTVM_RULE(at, is_entry(header.code()), "a closure points at an Entry");
    }
  }

  // Also notes where control may go next.
  void check_successors(std::size_t at) {
    Facts& facts = facts_[at];
    if (goes_on(at)) {
      facts.next = at + format(at).words;
      MTVM_RULE(at, is_in_procedure_of(at, facts.next), "control does not run off a procedure");
      MTVM_RULE(at, page(facts.next) == page(at), "control does not run off a page");
    }
    if (!format(at).branches() && opcode(at) != Opcode::FarJump) return;
    facts.target = index(format(at).branches() ? address(at) + words_[at].offset
                                               : CodeAddress{words_[at].address()});
    MTVM_RULE(at, is_in_procedure_of(at, facts.target) && facts.target != facts.procedure,
              "a jump goes to an instruction of its own body");
    MTVM_RULE(at, !format(at).branches() || page(facts.target) == page(at),
              "only a FarJump leaves the page");
  }

  [[nodiscard]] RegisterSet live_before(std::size_t at) const {
    while (at < words_.size() && opcode(at) == Opcode::Nothing) at = facts_[at].next;
    return at < words_.size() ? facts_[at].live : 0;
  }
  // The registers whose contents before the instruction are still needed after it.
  [[nodiscard]] RegisterSet live_through(std::size_t at) const {
    RegisterSet live = live_before(facts_[at].next) | live_before(facts_[at].target);
    if (format(at).writes()) live &= ~only_register(words_[at].a);
    if (opcode(at) == Opcode::Clear) live &= ~(RegisterSet{words_[at].address()} << words_[at].a);
    return live;
  }

  void find_live_registers() {
    for (bool changed = true; std::exchange(changed, false);) {
      std::for_each(instructions_.rbegin(), instructions_.rend(), [&](std::size_t at) {
        const RegisterSet live = facts_[at].reads | live_through(at);
        changed |= std::exchange(facts_[at].live, live) != live;
      });
    }
  }

  void check_return_word(std::size_t at) const {
    const ReturnWord word{data(at)};
    MTVM_RULE(at, data(at).is_fixnum() && word.address() == address(facts_[at].next),
              "a return word leads to the next instruction");
    MTVM_RULE(at, word.distance() == words_[at].record_distance(),
              "a return word gives the size of the caller's record");
    MTVM_RULE(at, (live_through(at) & ~kept_by_call(at)) == 0,
              "a return word lists each register that is read after the call");
  }

  void check_fused_run(std::size_t first) const {
    std::size_t at = first;
    for (const Step step : run_of(words_[first].opcode).subspan(1)) {
      const std::size_t before = std::exchange(at, facts_[at].next);
      MTVM_RULE(first, at != nowhere && opcode(at) == opcode_of(step),
                "a fused opcode is followed by the rest of its run");
      if (link_of(step) == Link::none) continue;
      const std::size_t field = static_cast<std::size_t>(link_of(step)) - 1;
      const std::uint8_t handed = words_[before].a;
      MTVM_RULE(at, format(before).writes() && fields(at)[field] == handed,
                "a linked operand is the result of the instruction before");
      for (std::size_t other = 0; other < 4; ++other) {
        MTVM_RULE(at,
                  other == field || format(at).fields[other] != 'r' || fields(at)[other] != handed,
                  "a result that is handed on is read only once");
      }
      MTVM_RULE(at, (live_through(at) & only_register(handed)) == 0,
                "a result that is handed on is read only once");
    }
  }

  void check_direct_call(std::size_t at) const {
    if (opcode(at) != Opcode::Call && opcode(at) != Opcode::TailCall) return;
    const CodeAddress body{words_[at].address()};
    MTVM_RULE(at, is_entry(body + -std::int64_t{traits(Opcode::Entry).words}),
              "a direct call goes to the start of a body");
    if (index(body) >= words_.size()) return;
    MTVM_RULE(at, (live_before(index(body)) & ~registers_below(words_[at].b)) == 0,
              "a body reads no register that its caller has not set");
  }

  void check_entry(std::size_t at) const {
    const auto convention = static_cast<Convention>(words_[at].b);
    MTVM_RULE(at, convention <= Convention::primitive, "an Entry has a Convention");
    const EntryPoint point = entry(at);
    const bool is_quick = convention == Convention::fixed && point.least <= max_register_arguments;
    MTVM_RULE(at, words_[at].a == (is_quick ? point.least : no_quick_entry),
              "a call goes straight to a body only if it takes the arguments as they are");
    MTVM_RULE(at,
              point.next == CodeAddress{} || (point.next != point.address && is_entry(point.next)),
              "an Entry leads to another, or to none");
    if (!goes_on(at)) return;
    const std::size_t parameters = point.least + (point.has_rest() ? 1 : 0);
    const std::size_t with_closure = (parameters <= max_register_arguments ? parameters : 1) + 1;
    MTVM_RULE(at, (facts_[at].live & ~registers_below(with_closure)) == 0,
              "a body reads no register that its caller has not set");
  }

  Machine& machine_;
  CodeAddress start_;
  std::span<const Instruction> words_;
  std::vector<Facts> facts_;               // By word.
  std::vector<std::size_t> instructions_;  // Their first words, leaving out padding.
};

}  // namespace

void validate_code(Machine& machine, CodeAddress start, std::span<const Instruction> words) {
  Validator{machine, start, words}.run();
}

}  // namespace mtvm::vm

#undef MTVM_RULE

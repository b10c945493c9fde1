#pragma once

// What a step works with. A step is the common case of one instruction:
//
//   Flow step(Is<Car>, auto& cpu);
//
// Each is inlined into the evaluator's `switch`, once for its opcode and again for each fused run
// that has it, so it is kept short.
//
// Invariants:
// - A step that meets anything unusual returns Flow::slow, having changed nothing, and
//   slow_paths.cpp does the whole instruction.
// - No step collects, or touches a page of the stack but the top one. Only `transfer` touches the
//   code space. So `pc` and `record` stay good.
// - An access to the heap or to a cell may fault, which invalidates pointers into its space.
// - A step calls `suspend` before anything that may throw an Error.
// - No lambda captures `cpu`. GCC then keeps it in memory, and fibonacci.scm takes a third more
//   instructions.

#include <type_traits>
#include <utility>

#include "memory/check.h"
#include "vm/bytecode/opcode.h"
#include "vm/evaluator/registers.h"
#include "vm/machine.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm::steps {

using enum Opcode;
template <Opcode opcode>
using Is = std::integral_constant<Opcode, opcode>;

enum class Flow : std::uint8_t {
  next,    // Go on to the following instruction.
  jumped,  // pc is somewhere else.
  slow,    // pc has not moved.
  entry,   // pc is at an Entry that does not take the arguments as they are.
};

constexpr bool seldom(bool condition) { return __builtin_expect(condition, 0); }

// Subtracting a known tag folds into an addressing mode, where masking it off does not.
constexpr std::uint64_t untagged(Value value, Tag tag) {
  return value.bits() - static_cast<std::uint64_t>(tag);
}

// A pager's hit path, with its constants where stores to registers cannot alias them. The scout has
// another class in its place.
template <memory::Observation observation>
struct MappedSpace {
  explicit MappedSpace(memory::Pager& of)
      : pager(of),
        read_table(of.table<memory::Access::read>()),
        write_table(of.table<memory::Access::write>()),
        shift(of.page_shift()) {}

  // The page's table entry, or zero if the access needs `miss`.
  template <memory::Access access>
  [[nodiscard]] std::uintptr_t find(std::uint64_t page, std::size_t cells) const {
    pager.count<observation>(page, cells);
    return (access == memory::Access::read ? read_table : write_table)[page];
  }
  [[nodiscard]] std::uintptr_t miss(std::uint64_t page, memory::Access access) const {
    return pager.miss(page, access);
  }

  memory::Pager& pager;
  memory::Pager::Table read_table;
  memory::Pager::Table write_table;
  unsigned shift;
};

// A local variable of the evaluator whose address never escapes, so that its members live in
// machine registers or, like the links, fold away.
template <memory::Observation observation, class Space = MappedSpace<observation>>
class Processor {
 public:
  Processor(Machine& machine, Tally& tally, Registers start, Space heap, Space symbols, Space code)
      : machine_(machine),
        tally_(tally),
        pc_(start.pc),
        record_(start.record),
        code_bias_(start.code_bias),
        argument_count_(start.argument_count),
        heap_(heap),
        symbols_(symbols),
        code_(code) {}
  Processor(Machine& machine, Tally& tally, Registers start)
      : Processor(machine, tally, start, Space{machine.heap().pager()},
                  Space{machine.symbols().pager()}, Space{machine.code().pager()}) {}

  // For the `switch`.

  [[nodiscard]] Registers registers() const { return {pc_, record_, code_bias_, argument_count_}; }
  void continue_at(Registers registers) {
    pc_ = registers.pc;
    record_ = registers.record;
    code_bias_ = registers.code_bias;
  }
  // Runs instructions until one jumps. False if one needs its slow path.
  template <Step... run_steps>
  bool run() {
    run_instructions_ = 0;
    run_stack_accesses_ = 0;
    return run_from<run_steps...>();
  }

  // The instruction and its registers.

  [[nodiscard]] const Instruction* pc() const { return pc_; }
  [[nodiscard]] Value data() const { return pc_[1].data(); }
  Value a() { return link_ == Link::a ? handed_ : get(pc_->a); }
  Value b() { return link_ == Link::b ? handed_ : get(pc_->b); }
  Value c() { return link_ == Link::c ? handed_ : get(pc_->c); }
  // Sets r[a], or hands the value to the next step of the run.
  Flow result(Value value) {
    if (hands_on_) {
      handed_ = value;
    } else {
      set(pc_->a, value);
    }
    return Flow::next;
  }
  Value get(std::ptrdiff_t index) { return *get_run(index, 1); }
  const Value* get_run(std::ptrdiff_t first, std::size_t count) {
    run_stack_accesses_ += count;
    return record_ + first;
  }
  void set(std::ptrdiff_t index, Value value) {
    ++run_stack_accesses_;
    record_[index] = value;
  }

  // The heap and the symbol space.

  Value load(std::uint64_t address) { return *load_cells(address, 1); }
  // The cells must lie in one page.
  const Value* load_cells(std::uint64_t address, std::size_t count) {
    return at<Access::read>(heap_, address, count);
  }
  Header header(Value object) { return Header{load(untagged(object, Tag::object))}; }
  Flow store(std::uint64_t address, Value value) {
    machine_.heap().overwrite(HeapAddress{address}, *new_cells(address, 1), value);
    return Flow::next;
  }
  // The cells must lie in one page. Writing them bypasses the remembered set.
  Value* new_cells(std::uint64_t address, std::size_t count) {
    return at<Access::write>(heap_, address, count);
  }
  std::uint8_t load_byte(std::uint64_t address) {
    return *at<Access::read, std::uint8_t>(heap_, address);
  }
  char32_t load_wide_character(std::uint64_t address) {
    return *at<Access::read, char32_t>(heap_, address);
  }
  void store_byte(std::uint64_t address, std::uint8_t byte) {
    *at<Access::write, std::uint8_t>(heap_, address) = byte;
  }
  // Whether the nursery's next `bytes` are free and lie in one page.
  [[nodiscard]] bool can_allocate(std::uint64_t bytes) const {
    const auto address = static_cast<std::uint64_t>(machine_.heap().top());
    const bool spans_pages =
        bytes > granule_size && (address ^ (address + bytes - 1)) >> heap_.shift != 0;
    return !seldom(!machine_.heap().has_room(bytes) || spans_pages);
  }
  std::uint64_t allocate(std::uint64_t bytes) {
    return static_cast<std::uint64_t>(machine_.heap().bump(bytes));
  }
  Value load_global() { return *at<Access::read>(symbols_, pc_->address()); }
  Value& global() { return *at<Access::write>(symbols_, pc_->address()); }

  // Control.

  Flow jump() {
    pc_ += pc_->offset;
    return Flow::jumped;
  }
  Flow branch(bool test) { return static_cast<std::uint8_t>(test) == pc_->d ? jump() : Flow::next; }
  Flow transfer(std::uint64_t address) {
    const std::uint64_t page = address >> code_.shift;
    // Staying in the page is a predicted branch, so the next instruction need not wait for the
    // table. The barrier stops GCC from using the entry that it has found equal, without which
    // closures.scm takes a fifth longer.
    std::uintptr_t difference = code_.template find<Access::read>(page, 0) - code_bias_;
    asm("" : "+r"(difference));
    if (seldom(difference != 0)) {
      std::uintptr_t entry = code_.template find<Access::read>(page, 0);
      if (seldom(entry == 0)) {
        // A profile wants to know which instruction faults.
        if constexpr (observed) machine_.code().suspend(registers().address());
        entry = code_.miss(page, Access::read);
      }
      code_bias_ = entry;
    }
    pc_ = reinterpret_cast<const Instruction*>(code_bias_ + address);
    return Flow::jumped;
  }
  // Transfers to an Entry, and on to its body if that takes `count` arguments as they are.
  Flow enter(CodeAddress first_entry, std::uint8_t count) {
    const CodeAddress site = registers().address();
    transfer(static_cast<std::uint64_t>(first_entry));
    if (seldom(pc_->a != count)) {
      machine_.code().suspend(site);
      argument_count_ = count;
      return Flow::entry;
    }
    pc_ += traits(Entry).words;
    return Flow::jumped;
  }

  // Whether a record that starts `distance` cells up lacks room, or a safe point is wanted.
  [[nodiscard]] bool needs_attention(std::size_t distance = 0) {
    if (!seldom(machine_.attention().is_needed_at(record_ + distance))) return false;
    note_place();
    return machine_.attention().is_still_needed_at(record_ + distance);
  }
  void push_record(std::size_t distance) {
    if constexpr (observed) tally_.stack_allocations += distance;
    record_ += distance;
    set(-1, data());
  }
  void pop_record(std::size_t distance) { record_ -= distance; }

  Machine& machine() { return machine_; }
  // Tells the stack and the code space where the evaluator is, for error messages and backtraces.
  void suspend() {
    tally();
    note_place();
  }

 private:
  using Access = memory::Access;
  static constexpr bool observed = observation == memory::Observation::on;

  template <Step first, Step... rest>
  bool run_from() {
    ++run_instructions_;
    constexpr Opcode opcode = opcode_of(first);
    constexpr std::array run_steps{first, rest..., Step{}};
    link_ = link_of(first);
    hands_on_ = link_of(run_steps[1]) != Link::none;
    const HeapAddress top = checked_build ? machine_.heap().top() : HeapAddress{};
    const Instruction* start = pc_;
    const Flow flow = step(Is<opcode>{}, *this);
    if constexpr (checked_build) check_step(flow, start, top);
    if (flow == Flow::slow && link_of(first) != Link::none) {
      set(link_ == Link::a ? pc_->a : link_ == Link::b ? pc_->b : pc_->c, handed_);
    }
    if (flow == Flow::next) {
      constexpr unsigned words = traits(opcode).words;
      pc_ += words;
      if constexpr (sizeof...(rest) > 0) return run_from<rest...>();
    }
    tally();
    return flow == Flow::next || flow == Flow::jumped;
  }

  void check_step(Flow flow, const Instruction* start, HeapAddress top) const {
    MTVM_VERIFY(flow != Flow::slow || (pc_ == start && machine_.heap().top() == top),
                "a step that gives up has neither moved nor allocated");
  }

  // Adding a whole run's counts at once takes `--stats` from 1.6 to 1.3 times the plain run.
  void tally() {
    if constexpr (observed) {
      tally_.instructions += std::exchange(run_instructions_, 0);
      tally_.stack_accesses += std::exchange(run_stack_accesses_, 0);
    }
  }

  template <Access access, class Element = Value>
  Element* at(const Space& space, std::uint64_t address, std::size_t cells = 1) {
    const std::uint64_t page = address >> space.shift;
    MTVM_CHECK((address + cells * sizeof(Element) - 1) >> space.shift == page,
               "what a step reads or writes through one pointer lies in one page");
    std::uintptr_t entry = space.template find<access>(page, cells);
    if (seldom(entry == 0)) {
      note_place();  // The scout starts from here, and a profile charges the fault here.
      entry = space.miss(page, access);
    }
    return reinterpret_cast<Element*>(entry + address);
  }
  void note_place() {
    machine_.stack().suspend(record_);
    machine_.code().suspend(registers().address());
  }

  Machine& machine_;
  Tally& tally_;
  const Instruction* pc_;
  Value* record_;
  std::uintptr_t code_bias_;
  std::uint8_t argument_count_;
  // Constants in each copy of a step, once it is inlined.
  Link link_ = Link::none;
  bool hands_on_ = false;
  std::uint64_t run_instructions_ = 0;
  std::uint64_t run_stack_accesses_ = 0;
  Value handed_ = Value::fixnum(0);
  const Space heap_;
  const Space symbols_;
  const Space code_;
};

}  // namespace mtvm::vm::steps

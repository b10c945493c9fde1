#pragma once

// The common case of every instruction. All of it is inlined into the evaluator's `switch`, once
// for each opcode and again for each fused run that has it, so it is kept short: anything unusual
// returns Flow::slow, having changed nothing, and slow_paths.cpp does the whole instruction.

#include <functional>
#include <type_traits>
#include <utility>

#include "vm/bytecode/opcode.h"
#include "vm/data/equivalence.h"
#include "vm/evaluator/registers.h"
#include "vm/machine.h"
#include "vm/primitives/primitive.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {

enum class Flow : std::uint8_t {
  next,    // pc is at the following instruction.
  jumped,  // pc is somewhere else.
  slow,    // pc has not moved.
  entry,   // pc is at an Entry that does not take the arguments as they are.
};

template <memory::Observation observation>
class FastPaths {
 public:
  FastPaths(Machine& machine, Tally& tally, Registers start)
      : machine_(machine),
        tally_(tally),
        pc_(start.pc),
        frame_(start.frame),
        code_bias_(start.code_bias),
        heap_(machine.heap().pager()),
        symbols_(machine.symbols().pager()),
        code_(machine.code().pager()) {}

  [[nodiscard]] Opcode opcode() const { return pc_->opcode; }
  [[nodiscard]] Registers registers() const { return {pc_, frame_, code_bias_, argument_count_}; }
  void continue_at(Registers registers) {
    pc_ = registers.pc;
    frame_ = registers.frame;
    code_bias_ = registers.code_bias;
  }

  // Runs instructions until one jumps. False if one needs its slow path.
  template <Step... steps>
  bool run() {
    run_instructions_ = 0;
    run_stack_accesses_ = 0;
    return run_from<steps...>();
  }

 private:
  template <Step first, Step... rest>
  bool run_from() {
    ++run_instructions_;
    constexpr Opcode opcode = opcode_of(first);
    constexpr std::array steps{first, rest..., Step{}};
    link_ = link_of(first);
    hands_on_ = link_of(steps[1]) != Link::none;
    const Flow flow = step(Is<opcode>{});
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

  // Adding a whole run's counts at once takes `--stats` from 1.6 to 1.3 times the plain run.
  void tally() {
    if constexpr (observed) {
      tally_.instructions += std::exchange(run_instructions_, 0);
      tally_.stack_accesses += std::exchange(run_stack_accesses_, 0);
    }
  }

  using Access = memory::Access;
  using enum Opcode;
  template <Opcode opcode>
  using Is = std::integral_constant<Opcode, opcode>;
  static constexpr bool observed = observation == memory::Observation::on;

  // A pager's hit path, with its constants where stores to registers cannot alias them.
  struct Space {
    explicit Space(memory::Pager& of)
        : pager(of),
          read_table(of.table<Access::read>()),
          write_table(of.table<Access::write>()),
          shift(of.page_shift()) {}

    memory::Pager& pager;
    memory::Pager::Table read_table;
    memory::Pager::Table write_table;
    unsigned shift;
  };

  template <Access access>
  std::uintptr_t entry(const Space& space, std::uint64_t address, std::size_t cells) {
    const std::uint64_t page = address >> space.shift;
    space.pager.template count<observation>(page, cells);
    const std::uintptr_t mapped =
        (access == Access::read ? space.read_table : space.write_table)[page];
    if (!seldom(mapped == 0)) return mapped;
    // A profile wants to know which instruction faults.
    if constexpr (observed) machine_.code().suspend(registers().address());
    return space.pager.miss(page, access);
  }
  template <Access access, class Element = Value>
  Element* at(const Space& space, std::uint64_t address, std::size_t cells = 1) {
    return reinterpret_cast<Element*>(entry<access>(space, address, cells) + address);
  }

  static constexpr bool seldom(bool condition) { return __builtin_expect(condition, 0); }
  static constexpr std::int64_t signed_bits(Value value) {
    return static_cast<std::int64_t>(value.bits());
  }
  static constexpr Value from_signed(std::int64_t bits) {
    return Value::from_bits(static_cast<std::uint64_t>(bits));
  }
  static constexpr bool are_fixnums(Value left, Value right) {
    return Value::from_bits(left.bits() | right.bits()).is_fixnum();
  }
  // Subtracting a known tag folds into an addressing mode, where masking it off does not.
  static constexpr std::uint64_t untagged(Value value, Tag tag) {
    return value.bits() - static_cast<std::uint64_t>(tag);
  }

  // The stack.

  void count_stack(std::size_t cells) { run_stack_accesses_ += cells; }
  Value get(std::ptrdiff_t index) {
    count_stack(1);
    return frame_[index];
  }
  Flow set(std::ptrdiff_t index, Value value) {
    count_stack(1);
    frame_[index] = value;
    return Flow::next;
  }
  Value a() { return link_ == Link::a ? handed_ : get(pc_->a); }
  Value b() { return link_ == Link::b ? handed_ : get(pc_->b); }
  Value c() { return link_ == Link::c ? handed_ : get(pc_->c); }
  Flow result(Value value) {
    if (!hands_on_) return set(pc_->a, value);
    handed_ = value;
    return Flow::next;
  }
  [[nodiscard]] Value data() const { return pc_[1].data(); }
  // For a call that may throw.
  void suspend() {
    tally();
    machine_.stack().suspend(frame_);
    machine_.code().suspend(registers().address());
  }

  Flow step(Is<Move>) { return result(b()); }
  Flow step(Is<Constant>) { return result(pc_->immediate()); }
  Flow step(Is<LongConstant>) { return result(data()); }
  Flow step(Is<Nothing>) { return Flow::next; }
  Flow step(Is<Clear>) {
    for (std::uint32_t mask = pc_->address(); mask != 0; mask &= mask - 1) {
      set(pc_->a + std::countr_zero(mask), Value::fixnum(0));
    }
    return Flow::next;
  }

  // The symbol space.

  Flow step(Is<Global>) {
    const Value value = *at<Access::read>(symbols_, pc_->address());
    return seldom(value == Value::unbound()) ? Flow::slow : result(value);
  }
  Flow step(Is<SetGlobal>) {
    Value& contents = *at<Access::write>(symbols_, pc_->address());
    if (seldom(contents == Value::unbound()) && pc_->b == 0) return Flow::slow;
    machine_.symbols().overwrite(Cell{pc_->address()}, contents, a());
    return Flow::next;
  }

  // The heap.

  Value load(std::uint64_t address) { return *at<Access::read>(heap_, address); }
  Flow store(std::uint64_t address, Value value) {
    machine_.heap().overwrite(HeapAddress{address}, *at<Access::write>(heap_, address), value);
    return Flow::next;
  }
  std::uint64_t displaced(Value base) { return base.bits() + pc_->immediate().bits(); }
  Header header(Value object) { return Header{load(untagged(object, Tag::object))}; }
  static std::uint64_t payload(Value object) { return untagged(object, Tag::object) + cell_size; }

  Flow step(Is<Load>) { return result(load(displaced(b()))); }
  Flow step(Is<Store>) { return store(displaced(a()), b()); }
  Flow step(Is<Initialize>) {
    Value* cell = at<Access::write>(heap_, displaced(a()));
    *cell = b();
    return Flow::next;
  }

  Flow step(Is<Cons>) {
    if (seldom(!machine_.heap().has_room(granule_size))) return Flow::slow;
    const HeapAddress address = machine_.heap().bump(granule_size);
    Value* pair = at<Access::write>(heap_, static_cast<std::uint64_t>(address), 2);
    pair[0] = b();
    pair[1] = c();
    return result(Value::pointer(address, Tag::pair));
  }

  Flow make(std::size_t listed, std::uint64_t bytes) {
    const auto address = static_cast<std::uint64_t>(machine_.heap().top());
    const bool spans_pages =
        bytes > granule_size && (address ^ (address + bytes - 1)) >> heap_.shift;
    if (seldom(!machine_.heap().has_room(bytes) || spans_pages)) return Flow::slow;
    machine_.heap().bump(bytes);
    Value* object = at<Access::write>(heap_, address, 1 + listed);
    object[0] = data();
#pragma GCC unroll 4
    for (std::size_t index = 0; index < listed; ++index) {
      object[1 + index] = get(pc_[2].listed_register(index));
    }
    return result(Value::from_bits(address + pc_->b));
  }
  Flow step(Is<Make>) { return make(pc_->c, Header{data()}.size_in_bytes()); }
  Flow step(Is<Make1>) { return make(1, granule_size); }
  Flow step(Is<Make2>) { return make(2, 2 * granule_size); }
  Flow step(Is<Make3>) { return make(3, 2 * granule_size); }
  Flow step(Is<Make4>) { return make(4, 3 * granule_size); }

  static constexpr std::uint64_t car = 0;
  static constexpr std::uint64_t cdr = cell_size;

  template <std::uint64_t first, std::uint64_t... further>
  Flow follow(Value pair) {
    if (seldom(!pair.is_pair())) return Flow::slow;
    const Value part = load(untagged(pair, Tag::pair) + first);
    if constexpr (sizeof...(further) > 0) return follow<further...>(part);
    return result(part);
  }
  Flow step(Is<Car>) { return follow<car>(b()); }
  Flow step(Is<Cdr>) { return follow<cdr>(b()); }
  Flow step(Is<Caar>) { return follow<car, car>(b()); }
  Flow step(Is<Cadr>) { return follow<cdr, car>(b()); }
  Flow step(Is<Cdar>) { return follow<car, cdr>(b()); }
  Flow step(Is<Cddr>) { return follow<cdr, cdr>(b()); }

  Flow set_part(Value pair, std::uint64_t part) {
    return seldom(!pair.is_pair()) ? Flow::slow : store(untagged(pair, Tag::pair) + part, b());
  }
  Flow step(Is<SetCar>) { return set_part(a(), car); }
  Flow step(Is<SetCdr>) { return set_part(a(), cdr); }

  template <Kind kind>
  Flow length(Value object) {
    if (seldom(!object.is_object())) return Flow::slow;
    const Header found = header(object);
    if (seldom(!found.is(kind))) return Flow::slow;
    return result(
        Value::fixnum(static_cast<std::int64_t>(found.cell().bits() >> Header::length_shift)));
  }
  template <Kind kind>
  bool has_element(Value object, Value index) {
    if (seldom(!object.is_object() || !index.is_fixnum())) return false;
    const Header found = header(object);
    // Unsigned, so that a negative index is out of range.
    return !seldom(!found.is(kind) ||
                   index.bits() >> Value::tag_bits >= found.cell().bits() >> Header::length_shift);
  }
  // A fixnum's bits are the offset of the cell that it indexes.
  Flow vector_ref(Value vector, Value index) {
    if (!has_element<Kind::vector>(vector, index)) return Flow::slow;
    return result(load(payload(vector) + index.bits()));
  }
  Flow vector_set(Value vector, Value index, Value value) {
    if (!has_element<Kind::vector>(vector, index)) return Flow::slow;
    return store(payload(vector) + index.bits(), value);
  }
  template <Access access>
  std::uint8_t& byte(Value object, Value index) {
    return *at<access, std::uint8_t>(heap_, payload(object) + (index.bits() >> Value::tag_bits));
  }
  Flow step(Is<VectorLength>) { return length<Kind::vector>(b()); }
  Flow step(Is<VectorRef>) { return vector_ref(b(), c()); }
  Flow step(Is<VectorRefAt>) { return vector_ref(b(), pc_->immediate()); }
  Flow step(Is<VectorSet>) { return vector_set(a(), b(), c()); }
  Flow step(Is<VectorSetAt>) { return vector_set(a(), pc_->immediate(), b()); }
  Flow step(Is<StringLength>) { return length<Kind::narrow_string>(b()); }
  Flow step(Is<StringRef>) {
    const Value string = b();
    const Value index = c();
    if (!has_element<Kind::narrow_string>(string, index)) return Flow::slow;
    return result(Value::character(byte<Access::read>(string, index)));
  }
  Flow step(Is<ByteRef>) {
    const Value bytes = b();
    const Value index = c();
    if (!has_element<Kind::bytevector>(bytes, index)) return Flow::slow;
    return result(Value::fixnum(byte<Access::read>(bytes, index)));
  }
  Flow step(Is<ByteSet>) {
    const Value bytes = a();
    const Value index = b();
    const Value value = c();
    if (seldom((value.bits() & ~Value::fixnum(0xff).bits()) != 0) ||
        !has_element<Kind::bytevector>(bytes, index)) {
      return Flow::slow;
    }
    byte<Access::write>(bytes, index) = static_cast<std::uint8_t>(value.as_fixnum());
    return Flow::next;
  }
  Flow step(Is<CharacterCode>) {
    const Value character = b();
    return seldom(!character.is_character()) ? Flow::slow
                                             : result(Value::fixnum(character.as_character()));
  }

  bool is_record(Value object) { return object.is_object() && header(object).cell() == data(); }
  Flow step(Is<RecordRef>) {
    const Value record = b();
    if (seldom(!is_record(record))) return Flow::slow;
    return result(load(payload(record) + pc_->immediate().bits()));
  }
  Flow step(Is<RecordSet>) {
    const Value record = a();
    if (seldom(!is_record(record))) return Flow::slow;
    return store(payload(record) + pc_->immediate().bits(), b());
  }

  // Arithmetic. Fixnums add and subtract with their tags on.

  Flow flonum_result(double number) {
    const Value small = Value::try_small_flonum(number);
    return seldom(!small.is_small_flonum()) ? Flow::slow : result(small);
  }
  template <class Operation>
  Flow flonum_arithmetic(Value left, Value right) {
    if (seldom(!left.is_small_flonum() || !right.is_small_flonum())) return Flow::slow;
    return flonum_result(Operation{}(left.as_small_flonum(), right.as_small_flonum()));
  }
  Flow step(Is<Add>) {
    const Value left = b();
    const Value right = c();
    if (!are_fixnums(left, right)) return flonum_arithmetic<std::plus<>>(left, right);
    std::int64_t sum = 0;
    if (__builtin_add_overflow(signed_bits(left), signed_bits(right), &sum)) return Flow::slow;
    return result(from_signed(sum));
  }
  Flow step(Is<AddConstant>) {
    const Value left = b();
    std::int64_t sum = 0;
    if (seldom(!left.is_fixnum()) ||
        __builtin_add_overflow(signed_bits(left), signed_bits(pc_->immediate()), &sum)) {
      return Flow::slow;
    }
    return result(from_signed(sum));
  }
  Flow step(Is<Subtract>) {
    const Value left = b();
    const Value right = c();
    if (!are_fixnums(left, right)) return flonum_arithmetic<std::minus<>>(left, right);
    std::int64_t difference = 0;
    if (__builtin_sub_overflow(signed_bits(left), signed_bits(right), &difference)) {
      return Flow::slow;
    }
    return result(from_signed(difference));
  }
  Flow step(Is<Multiply>) {
    const Value left = b();
    const Value right = c();
    if (!are_fixnums(left, right)) return flonum_arithmetic<std::multiplies<>>(left, right);
    std::int64_t product = 0;
    if (__builtin_mul_overflow(signed_bits(left), right.as_fixnum(), &product)) return Flow::slow;
    return result(from_signed(product));
  }
  Flow step(Is<Divide>) { return flonum_arithmetic<std::divides<>>(b(), c()); }

  template <Opcode opcode>
  Flow divide_integers() {
    const Value dividend = b();
    const Value divisor = c();
    if (seldom(!are_fixnums(dividend, divisor) || signed_bits(divisor) <= 0)) return Flow::slow;
    if (opcode == Quotient) {
      return result(Value::fixnum(signed_bits(dividend) / signed_bits(divisor)));
    }
    const std::int64_t left_over = signed_bits(dividend) % signed_bits(divisor);
    return result(from_signed(opcode == Modulo && left_over < 0 ? left_over + signed_bits(divisor)
                                                                : left_over));
  }
  Flow step(Is<Quotient>) { return divide_integers<Quotient>(); }
  Flow step(Is<Remainder>) { return divide_integers<Remainder>(); }
  Flow step(Is<Modulo>) { return divide_integers<Modulo>(); }

  // Primitives.

  Flow call_primitive(const Value* arguments, std::size_t count) {
    suspend();
    return result(machine_.code().primitive(pc_->primitive()).function(machine_, arguments, count));
  }
  Flow step(Is<Primitive1>) { return call_primitive(std::array{b()}.data(), 1); }
  Flow step(Is<Primitive2>) { return call_primitive(std::array{b(), c()}.data(), 2); }
  Flow step(Is<Primitive3>) { return call_primitive(std::array{b(), c(), get(pc_->d)}.data(), 3); }
  Flow step(Is<PrimitiveN>) {
    count_stack(pc_->c);
    return call_primitive(frame_ + pc_->b, pc_->c);
  }

  // Branches.

  Flow jump() {
    pc_ += pc_->offset;
    // Keeps this a branch. As a conditional move, every later instruction would wait for the test.
    asm volatile("");
    return Flow::jumped;
  }
  Flow branch(bool test) { return static_cast<std::uint8_t>(test) == pc_->d ? jump() : Flow::next; }

  template <class Relation>
  Flow compare(Value left, Value right) {
    if (are_fixnums(left, right)) return branch(Relation{}(signed_bits(left), signed_bits(right)));
    if (seldom(!left.is_small_flonum() || !right.is_small_flonum())) return Flow::slow;
    return branch(Relation{}(left.as_small_flonum(), right.as_small_flonum()));
  }
  template <class Relation>
  Flow compare_with_small(Value left) {
    if (seldom(!left.is_fixnum())) {
      if (!left.is_small_flonum()) return Flow::slow;
      return branch(Relation{}(left.as_small_flonum(), pc_->small()));
    }
    return branch(Relation{}(left.as_fixnum(), pc_->small()));
  }
  Flow step(Is<IfEqual>) { return compare<std::equal_to<>>(a(), b()); }
  Flow step(Is<IfLess>) { return compare<std::less<>>(a(), b()); }
  Flow step(Is<IfAtMost>) { return compare<std::less_equal<>>(a(), b()); }
  Flow step(Is<IfEqualTo>) { return compare_with_small<std::equal_to<>>(a()); }
  Flow step(Is<IfBelow>) { return compare_with_small<std::less<>>(a()); }
  Flow step(Is<IfAbove>) { return compare_with_small<std::greater<>>(a()); }
  Flow step(Is<IfNotAbove>) { return compare_with_small<std::less_equal<>>(a()); }
  Flow step(Is<IfNotBelow>) { return compare_with_small<std::greater_equal<>>(a()); }

  Flow step(Is<IfFalse>) { return branch(a().is_false()); }
  Flow step(Is<IfNull>) { return branch(a().is_null()); }
  Flow step(Is<IfPair>) { return branch(a().is_pair()); }
  Flow step(Is<IfSymbol>) { return branch(a().is_symbol()); }
  Flow step(Is<IfCharacter>) { return branch(a().is_character()); }
  Flow step(Is<IfProcedure>) { return branch(a().is_procedure()); }
  Flow step(Is<IfRecord>) { return branch(is_record(a())); }
  Flow step(Is<IfSame>) { return branch(a() == b()); }
  Flow step(Is<IfSameAs>) { return branch(a() == data()); }
  Flow step(Is<IfNumber>) {
    const Value value = a();
    return seldom(value.is_object()) ? Flow::slow
                                     : branch(value.is_fixnum() || value.is_small_flonum());
  }
  Flow step(Is<IfVector>) {
    const Value value = a();
    return branch(value.is_object() && header(value).is(Kind::vector));
  }
  Flow step(Is<IfEven>) {
    const Value value = a();
    return seldom(!value.is_fixnum()) ? Flow::slow : branch(value.as_fixnum() % 2 == 0);
  }
  Flow step(Is<IfEqv>) {
    const Value left = a();
    const Value right = b();
    return seldom(left.is_object() && left != right) ? Flow::slow : branch(left == right);
  }
  Flow step(Is<IfAlike>) {
    const Value left = a();
    const Value right = b();
    if (!left.is_pointer() || !right.is_pointer()) return branch(left == right);
    suspend();
    return branch(is_equal(machine_, left, right));
  }
  Flow step(Is<IfSameCharacter>) {
    const Value left = a();
    const Value right = b();
    return seldom(!left.is_character() || !right.is_character()) ? Flow::slow
                                                                 : branch(left == right);
  }

  // Control.

  [[nodiscard]] bool needs_attention(const Value* frame) const {
    return seldom(reinterpret_cast<std::uintptr_t>(frame) > machine_.attention().limit());
  }
  Flow transfer(std::uint64_t address) {
    const std::uint64_t page = address >> code_.shift;
    code_.pager.template count<observation>(page, 0);
    // Staying in the page is a predicted branch, so the next instruction need not wait for the
    // table. The barrier stops GCC from using the entry that it has found equal.
    std::uintptr_t difference = code_.read_table[page] - code_bias_;
    asm("" : "+r"(difference));
    if (seldom(difference != 0)) code_bias_ = entry<Access::read>(code_, address, 0);
    pc_ = reinterpret_cast<const Instruction*>(code_bias_ + address);
    return Flow::jumped;
  }
  void push_record(Value* callee) {
    count_stack(1);
    if constexpr (observed) tally_.stack_allocations += pc_->a + 1U;
    callee[-1] = data();
    frame_ = callee;
  }
  Flow enter_closure(Value closure) {
    const std::uint8_t count = pc_->b;
    set(count, closure);
    const CodeAddress site = registers().address();
    transfer(static_cast<std::uint64_t>(Header{load(untagged(closure, Tag::closure))}.code()));
    if (seldom(pc_->a != count)) {
      machine_.code().suspend(site);
      argument_count_ = count;
      return Flow::entry;
    }
    pc_ += traits(Entry).words;
    return Flow::jumped;
  }

  Flow step(Is<Jump>) { return jump(); }
  Flow step(Is<FarJump>) { return transfer(pc_->address()); }
  Flow step(Is<Loop>) { return needs_attention(frame_) ? Flow::next : jump(); }
  Flow step(Is<Call>) {
    Value* callee = frame_ + pc_->a + 1;
    if (needs_attention(callee)) return Flow::slow;
    const std::uint32_t target = pc_->address();
    push_record(callee);
    return transfer(target);
  }
  Flow step(Is<TailCall>) {
    return needs_attention(frame_) ? Flow::slow : transfer(pc_->address());
  }
  Flow step(Is<CallClosure>) {
    const Value closure = c();
    Value* callee = frame_ + pc_->a + 1;
    if (seldom(!closure.is_procedure()) || needs_attention(callee)) return Flow::slow;
    push_record(callee);
    return enter_closure(closure);
  }
  Flow step(Is<TailCallClosure>) {
    const Value closure = c();
    if (seldom(!closure.is_procedure()) || needs_attention(frame_)) return Flow::slow;
    return enter_closure(closure);
  }
  Flow step(Is<Return>) {
    const ReturnWord word{get(-1)};
    set(-1, a());
    frame_ -= word.distance();
    return transfer(static_cast<std::uint64_t>(word.address()));
  }
  Flow step(Is<SafePoint>) { return Flow::slow; }
  Flow step(Is<Underflow>) { return Flow::slow; }
  Flow step(Is<Entry>) { return Flow::slow; }

  Machine& machine_;
  Tally& tally_;
  const Instruction* pc_;
  Value* frame_;
  std::uintptr_t code_bias_;
  std::uint8_t argument_count_ = 0;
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

}  // namespace mtvm::vm

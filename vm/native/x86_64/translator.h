#pragma once

// Makes one piece of native code: from one place, through all the warm bytecode that it leads to.
//
//   translator.cpp     the order of work, versions, branches and exits
//   calls.cpp          calls, returns and primitives
//   continuations.cpp  capturing and resuming them
//   objects.cpp        types, the heap and global variables
//   numbers.cpp        arithmetic and comparison
//   shortcuts.cpp      the common cases of some primitives, such as `assq`
//
// Invariants:
// - Native code makes no reference. It looks in the page table for every page that the step would
//   touch, and goes on only while each is mapped. A hit changes nothing, so no count can differ.
// - An instruction takes all its exits before it changes anything, so the evaluator can do it
//   again from the start. Errors, misses and collections happen only there.
// - An instruction places its operands and its result first, since that may use rax and the flags.

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "memory/pager.h"
#include "vm/native/x86_64/placer.h"

namespace mtvm::vm::native::x86_64 {

class CodeTranslator {
 public:
  CodeTranslator(Workshop& workshop, const Gateway& gateway);

  // See Backend. Call only one, once.
  Code translate_entry(CodeAddress address);
  Code translate_landing(ReturnWord word);
  Code translate_procedure(CodeAddress first_entry, unsigned count);
  Code replace(SideExit& exit, const Note& note);

 private:
  using Reason = SideExit::Reason;
  using Approach = Catalogue::Approach;
  using Access = memory::Access;
  enum class Flow : std::uint8_t { next, elsewhere };

  // translator.cpp
  void land(ReturnWord word);
  Code finish_at(CodeAddress address);
  Code finish_and_seal();
  Code finish();
  void translate_path();
  void translate_instruction(CodeAddress address, const Note& note);
  Flow translate_opcode();
  void begin_at(CodeAddress address);
  void go_to(CodeAddress address, Approach approach = Approach::forward);
  void go_to(Version& version, Approach approach);
  Version& choose_version(CodeAddress address, const Context& context, Approach approach);
  void emit_transfer(asmjit::InstId instruction, Version& version);
  void make_stub(Version& version);
  // `learn` adds what is known if the test holds.
  Flow branch(CondCode test, const std::function<void()>& learn = {});
  Flow branch_on(bool test);
  void branch_away(CondCode condition, CodeAddress address, unsigned times_seen);
  [[nodiscard]] bool is_cold(unsigned count) const;
  [[nodiscard]] bool is_full() const;
  struct OpenExit;
  const OpenExit& open_exit(Reason reason);
  Label exit_label(Reason reason) { return open_exit(reason).label; }
  void jump_to_exit(asmjit::InstId instruction, Reason reason);
  void exit_if(CondCode condition, Reason reason = Reason::unusual);
  void exit_as_cold();
  void note_sequel();
  void patch(Code jump_end, Code target);
  [[nodiscard]] CodeAddress next_address() const;
  [[nodiscard]] RegisterSet live_after() const;
  Place wished_place();
  Place take_result();
  Flow define_result(Place place, Type type = Type::any, std::uint64_t detail = 0);
  Gp word(unsigned index) { return places_.word(index); }
  asmjit::Operand word_or_constant(unsigned index);

  // calls.cpp
  Flow call_body(CodeAddress body, unsigned count);
  Flow call_closure();
  Flow call_unknown_closure();
  Flow call_by_apply(CodeAddress entry, bool takes_values);
  Mem find_target();
  Flow call_target(const Mem& target);
  void gather_rest(unsigned required, unsigned count);
  void pass_arguments(const Context& callees, RegisterSet live);
  Flow make_call(const std::function<void()>& emit_call);
  Flow return_value();
  Flow call_primitive();
  Flow call_general_function();
  void call_out(Primitive::Function function, unsigned count);
  Flow define_returned(Type type);
  void require_no_attention(unsigned distance);
  void test_code_page(CodeAddress address);
  void require_code_page(CodeAddress address, Reason reason = Reason::unusual);
  [[nodiscard]] unsigned first_argument() const;

  // continuations.cpp
  void require_first_stack_page(const Gp& frame, const Label& otherwise);
  void capture_continuation(const Label& general);
  void resume_continuation(const Label& general);
  Code translate_underflow();

  // objects.cpp
  CondCode test_tag(unsigned index, Type type);
  void require(unsigned index, Type type, Reason reason = Reason::unusual);
  void learn_type(unsigned index, Type type, std::uint64_t detail = 0);
  Flow branch_on_tag(Type type);
  Flow branch_on_symbol();
  Flow branch_on_header(Type type, std::uint64_t detail);
  Flow branch_on_same(unsigned index, Value constant);
  Flow branch_on_same();
  Flow branch_on_equivalent();
  Mem table_entry(const std::uintptr_t* entry);
  CondCode test_page(Access access);
  void require_page(Access access) { exit_if(test_page(access)); }
  Mem cell(unsigned index, std::int32_t displacement, Access access);
  CondCode test_header(unsigned index, Type type, std::uint64_t detail);
  void require_object(unsigned index, Type type, std::uint64_t detail = 0);
  Flow load(std::int32_t displacement);
  Flow load_through(std::int32_t first, std::int32_t second);
  void remember_unless_young(const Mem& cell, const Label& plain, const Label& is_full,
                             const Gp& spare, const std::function<void()>& write_address);
  Flow store(unsigned object, unsigned value, const std::function<Mem()>& find_cell);
  Mem array_element(unsigned object, unsigned index, Kind kind, Access access);
  Mem vector_element_at(unsigned object, Access access);
  Flow load_element(Kind kind);
  Flow store_byte();
  Flow length(Kind kind);
  void require_kind(unsigned index, Kind kind);
  Flow allocate(std::uint64_t bytes, Tag tag, Type type, std::uint64_t detail,
                const std::function<void(const Mem&)>& fill);
  Flow cons();
  Flow make();
  void use_allocation_page();
  Mem global_cell(Access access);
  Flow load_global();
  Flow store_global();
  Flow character_code();

  // numbers.cpp
  // An operand of arithmetic: a register, or a fixnum that is part of the instruction.
  struct Number {
    std::optional<unsigned> index{};
    Value constant = Value::fixnum(0);
  };
  [[nodiscard]] Number number_in(unsigned index) const;
  Type require_number(const Number& number, unsigned position);
  asmjit::Operand fixnum_operand(const Number& number);
  Xmm double_operand(const Number& number, const Xmm& spare);
  Flow arithmetic(Opcode operation, unsigned left, const Number& right);
  Flow fixnum_arithmetic(Opcode operation, unsigned left, const Number& right);
  Flow define_double(Place place);
  Flow divide_integers();
  void divide_by_constant(const Gp& result, const Gp& dividend, std::int32_t divisor);
  Flow compare(CondCode relation, const Number& right);
  Flow branch_on_number();
  Flow branch_on_even();

  // shortcuts.cpp
  std::optional<Flow> take_shortcut(const Primitive& primitive);
  std::optional<Flow> unary_shortcut(const Primitive& primitive);
  std::optional<Flow> binary_shortcut(const Primitive& primitive);
  std::optional<Flow> ternary_shortcut(const Primitive& primitive);
  Flow define_truth(CondCode test);
  Gp take_spare();
  void require_pair_in(const Gp& value, const Label& otherwise);
  Mem part_of(const Gp& pointer, std::int32_t displacement);
  void walk_list(const Gp& cursor, const std::function<void()>& visit);
  Flow search_list(bool looks_up, bool needs_immediate_key);
  Flow list_length();
  Flow skip_pairs(bool takes_element);
  Flow copy_list(bool reverses);
  std::optional<Flow> negate(bool only_if_negative);
  std::optional<Flow> take_root_or_convert(bool takes_root);
  Flow combine_fixnums(asmjit::InstId instruction, bool compares);
  Flow shift();
  Flow test_integer();
  void load_header_if_object(unsigned index);
  Flow test_string();
  void find_record_type();
  Flow test_local_record();
  std::optional<Flow> access_local_record(bool stores);
  Flow compare_characters(CondCode relation);

  Workshop& workshop_;
  const Gateway& gateway_;
  Catalogue& catalogue_ = workshop_.catalogue;
  FlowGraph& graph_ = workshop_.graph;
  Exchange& exchange_ = workshop_.memory.exchange();
  Emitter emit_;
  Placer places_{emit_, gateway_};
  Context& context_ = places_.context;

  // The instruction at hand.
  CodeAddress address_{};
  const Decoded* site_ = nullptr;
  Instruction instruction_{};
  Note note_{};
  std::uint8_t guesses_ = 0;  // That have failed before this translation of it.
  bool is_hard_case_ = false;
  // Its exits. Guards share one for as long as its context stays true.
  struct OpenExit {
    ExitId id;
    Label label;
    unsigned evictions;
    bool is_stale = false;
  };
  std::vector<OpenExit> open_exits_;
  // If nothing has been emitted since this offset, rax is that register without its tag.
  std::optional<std::pair<std::size_t, unsigned>> untagged_;
  std::optional<CodeAddress> next_;  // What follows it in the native code.

  // What is yet to be emitted, in this order.
  struct Edge {
    Label label;
    CodeAddress address;
    Context context;
  };
  std::vector<Edge> edges_;
  std::deque<Version*> joins_;
  std::deque<Version*> callees_;
  std::vector<std::function<void()>> rare_paths_;
  std::vector<std::pair<Label, ExitId>> stubs_;
  std::unordered_map<const Version*, Label> labels_;     // Of those that have no code yet.
  std::vector<std::pair<CodeAddress, Code>> stretches_;  // For the workshop's watcher.
};

}  // namespace mtvm::vm::native::x86_64

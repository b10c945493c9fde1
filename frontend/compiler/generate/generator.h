#pragma once

// From a simplified lambda, and those inside it, to operations.
//
// Registers are taken and given back like a stack, and a call's record starts at the first free
// one, so an argument that is itself a call lands in place. The peephole pass removes the moves
// that this leaves.
//
// generator.cpp has the forms, generator_calls.cpp procedures and their calls, and
// generator_primitives.cpp the choice of instructions for primitives.

#include <vector>

#include "frontend/compiler/closures/closures.h"
#include "frontend/compiler/globals.h"
#include "frontend/core/restorer.h"

namespace mtvm::frontend {

class Generator {
 public:
  Generator(vm::Machine& machine, ObjectBuilder& builder, NodeMaker nodes);

  // Throws LambdaIsTooLarge, as when a record would not fit the stack's register limit.
  std::vector<vm::Routine> generate(StaticProcedure& root, bool may_reenter);

 private:
  using Register = std::uint8_t;
  using Opcode = vm::Opcode;
  using Operands = std::array<Register, vm::max_register_arguments + 1>;

  // What becomes of an expression's value. A destination register is written only at the end, so it
  // may be one that the expression uses as scratch, but not one whose old contents it needs.
  struct Target {
    enum class Kind : std::uint8_t { effect, value, result, branch };
    Kind kind;
    Register destination = 0;
    vm::Label label = vm::Label::none;  // Jumped to if the value's truth is `sense`.
    bool sense = false;

    static Target effect() { return {Kind::effect}; }
    static Target in(Register place) { return {Kind::value, place}; }
    static Target result() { return {Kind::result}; }
    static Target branch(vm::Label to, bool when) { return {Kind::branch, 0, to, when}; }
  };

  // generator.cpp
  void generate(Expression* expression, Target target);
  void generate_constant(vm::Value value, Target target);
  void generate_cell(vm::CellId cell, vm::OriginId origin, Target target);
  void generate_reference(Variable* variable, Target target);
  void generate_assignment(core::LocalAssignment& assignment);
  [[nodiscard]] int likelihood(Expression* arm) const;
  void generate_conditional(core::Conditional& conditional, Target target);
  void generate_let(core::Let& let, Target target);
  void generate_assumption(Assumption& assumption, Target target);
  Register take_register();
  void require_registers(std::size_t count) const;
  Register destination_for(Target target);
  void deliver(Register value, Target target);
  Register operand(Expression* expression);
  Register steady_operand(Expression* expression);
  Register fresh_operand(Expression* expression);
  Operands operands(Expressions expressions);
  static bool is_inert(Expression* expression, int depth = 4);
  bool is_in_register(const Variable* variable) const;
  [[nodiscard]] VariableUse& use_of(const Variable* variable) const {
    return analysis_->use_of(variable);
  }
  vm::OriginId origin_of(const Simplified& node) { return builder_.origin(node.provenance); }
  Register contents_of(Variable* variable);
  vm::Operation& emit(Opcode opcode, Register a = 0, Register b = 0, Register c = 0);
  vm::Operation& emit_wide(Opcode opcode, Register a, Register b, std::int64_t wide);
  void emit_move(Register to, Register from);
  void emit_jump(vm::Label label);
  void place(vm::Label label);

  // generator_calls.cpp
  void generate_member(Member& member, const vm::Primitive* primitive);
  void generate_clause(Member& member, std::size_t index);
  void generate_lambda(core::Lambda& lambda, Target target);
  void generate_letrec(core::Letrec& letrec, Target target);
  void generate_loop(Group& group, Expression* body, Target target);
  void make_closures(Group& group);
  void generate_call(Invocation& call, Target target);
  void call_directly(Invocation& call, const core::Lambda& callee, const CodeLabels& labels,
                     std::span<Variable* const> extras, Target target);
  void push_arguments(Expressions arguments);
  void call_closure(Invocation& call, Target target);
  void assign_in_parallel(Register first, Expressions values, std::span<Variable* const> extras);
  void jump_back(vm::Label head, vm::OriginId origin, std::size_t registers_in_use);
  [[nodiscard]] Member* known_callee(const Invocation& call) const;
  bool continues_loop(Expression* expression, int& budget) const;
  vm::CellId static_closure(Member& member);

  // generator_primitives.cpp
  void generate_primitive(PrimitiveCall& call, Target target);
  void generate_test(PrimitiveCall& call, Target target);
  bool generate_structure(PrimitiveCall& call, Target target);
  bool generate_with_constant(PrimitiveCall& call, Target target);
  void generate_general(PrimitiveCall& call, Target target);
  vm::Operation& emit_branch(Opcode opcode, Target target, Register a, Register b = 0);
  void emit_primitive(Opcode opcode, const PrimitiveCall& call, Register destination,
                      const Operands& in);
  template <class Field>
  void make_object(Register object, vm::Header header, vm::Label code, std::size_t fields,
                   Field field);
  void make_object(Register object, vm::Header header, vm::Label code,
                   std::span<Variable* const> variables);

  vm::Machine& machine_;
  ObjectBuilder& builder_;
  NodeMaker nodes_;  // For nodes that are needed no longer than the compilation.
  unsigned register_limit_;

  // For the root being generated.
  ClosureAnalysis* analysis_ = nullptr;
  std::vector<vm::Routine> routines_;
  // For the clause being generated.
  std::vector<vm::Operation> code_;
  std::vector<vm::Operation> cold_code_;  // Goes after the rest.
  vm::Label body_label_ = vm::Label::none;
  const core::Lambda* lambda_ = nullptr;
  unsigned free_register_ = 0;
};

// How far an object's field is from a pointer with that tag.
constexpr std::int32_t field_displacement(vm::Tag tag, std::size_t index) {
  return static_cast<std::int32_t>((index + 1) * vm::cell_size) - static_cast<std::int32_t>(tag);
}

}  // namespace mtvm::frontend

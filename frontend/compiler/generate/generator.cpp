#include "frontend/compiler/generate/generator.h"

#include <algorithm>

#include "memory/check.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {

using vm::Value;

namespace {

constexpr std::int32_t box_displacement = field_displacement(vm::Tag::object, 0);

bool never_returns(Expression* expression) {
  if (auto* sequence = as<core::Sequence>(expression)) expression = sequence->expressions[0];
  auto* call = as<Invocation>(expression);
  const StaticProcedure* callee = call != nullptr ? referenced_procedure(call->procedure) : nullptr;
  return callee != nullptr && callee->never_returns;
}

bool starts_with_test(Expression* expression) {
  while (auto* let = as<core::Let>(expression)) expression = let->body;
  return expression->form == Form::conditional;
}

}  // namespace

Generator::Generator(vm::Machine& machine, ObjectBuilder& builder, NodeMaker nodes)
    : machine_(machine),
      builder_(builder),
      nodes_(nodes),
      register_limit_(machine.stack().register_limit()) {}

void Generator::generate(Expression* expression, Target target) {
  const core::Restorer scope{free_register_};
  switch (expression->form) {
    case Form::constant: return generate_constant(as<core::Constant>(expression)->value, target);
    case Form::literal:
      return generate_cell(builder_.own(*as<Literal>(expression))->cell, vm::OriginId::none,
                           target);
    case Form::local_reference: return generate_reference(referenced_variable(expression), target);
    case Form::local_assignment:
      generate_assignment(*as<core::LocalAssignment>(expression));
      return generate_constant(Value::unspecified(), target);
    case Form::cell_read: {
      const auto* read = as<CellRead>(expression);
      return generate_cell(builder_.cell_of(read->global), origin_of(*read), target);
    }
    case Form::cell_write: {
      const auto* write = as<CellWrite>(expression);
      const Register value = operand(write->value);
      emit_wide(Opcode::SetGlobal, value, write->is_definition ? 1 : 0,
                static_cast<std::uint32_t>(builder_.cell_of(write->global)))
          .origin = origin_of(*write);
      return generate_constant(Value::unspecified(), target);
    }
    case Form::procedure_reference:
      return generate_cell(builder_.closure_of(*referenced_procedure(expression)),
                           vm::OriginId::none, target);
    case Form::conditional: return generate_conditional(*as<core::Conditional>(expression), target);
    case Form::sequence:
      for (Expression*& step : as<core::Sequence>(expression)->expressions) {
        generate(step, is_result_of(expression, step) ? target : Target::effect());
      }
      return;
    case Form::lambda: return generate_lambda(*as<core::Lambda>(expression), target);
    case Form::invocation: return generate_call(*as<Invocation>(expression), target);
    case Form::let: return generate_let(*as<core::Let>(expression), target);
    case Form::letrec: return generate_letrec(*as<core::Letrec>(expression), target);
    case Form::primitive_call: return generate_primitive(*as<PrimitiveCall>(expression), target);
    case Form::assumption: return generate_assumption(*as<Assumption>(expression), target);
    case Form::global_reference:
    case Form::global_assignment:
    case Form::call: MTVM_VERIFY(false, "the simplifier leaves none of these forms");
  }
}

void Generator::generate_constant(Value value, Target target) {
  if (target.kind == Target::Kind::effect) return;
  if (target.kind == Target::Kind::branch) {
    if (value.is_true() == target.sense) emit_jump(target.label);
    return;
  }
  const Register destination = destination_for(target);
  const auto bits = static_cast<std::int64_t>(value.bits());
  if (std::in_range<std::int32_t>(bits)) {
    emit_wide(Opcode::Constant, destination, 0, bits);
  } else {
    emit(Opcode::LongConstant, destination).data = value.bits();
  }
  deliver(destination, target);
}

void Generator::generate_cell(vm::CellId cell, vm::OriginId origin, Target target) {
  const Register destination = destination_for(target);
  emit_wide(Opcode::Global, destination, 0, static_cast<std::uint32_t>(cell)).origin = origin;
  deliver(destination, target);
}

// The register with the variable's value, or its box.
Generator::Register Generator::contents_of(Variable* variable) {
  const Home& home = use_of(variable).home;
  if (!home.is_field) return home.holder;
  const Register loaded = take_register();
  emit_wide(Opcode::Load, loaded, home.holder, home.displacement);
  return loaded;
}

void Generator::generate_reference(Variable* variable, Target target) {
  const VariableUse& use = use_of(variable);
  if (use.procedure != nullptr && use.procedure->group->kind == Group::Kind::closed) {
    return generate_cell(static_closure(*use.procedure), vm::OriginId::none, target);
  }
  Register value = use.home.holder;
  const auto load = [&](std::int32_t displacement) {
    const Register destination = destination_for(target);
    emit_wide(Opcode::Load, destination, value, displacement);
    value = destination;
  };
  if (use.home.is_field) load(use.home.displacement);
  if (use.is_boxed) load(box_displacement);
  deliver(value, target);
}

void Generator::generate_assignment(core::LocalAssignment& assignment) {
  const core::Restorer scope{free_register_};
  const Register value = operand(assignment.value);
  const Register place = contents_of(assignment.variable);
  if (use_of(assignment.variable).is_boxed) {
    emit_wide(Opcode::Store, place, value, box_displacement);
  } else {
    emit_move(place, value);
  }
}

// A rank among the arms of a conditional. A further test counts as likely, so that the tests of a
// chain of conditionals come one after another.
int Generator::likelihood(Expression* arm) const {
  if (never_returns(arm)) return -1;
  int budget = 30;
  return (continues_loop(arm, budget) ? 2 : 0) + (starts_with_test(arm) ? 1 : 0);
}

void Generator::generate_conditional(core::Conditional& conditional, Target target) {
  // Runs of instructions are fused only where they fall through, so the likelier arm goes first.
  const bool is_inverted = likelihood(conditional.alternative) > likelihood(conditional.consequent);
  const vm::Label second = builder_.new_label();
  const vm::Label end = builder_.new_label();
  generate(conditional.test, Target::branch(second, is_inverted));
  generate(is_inverted ? conditional.alternative : conditional.consequent, target);
  emit_jump(end);
  place(second);
  generate(is_inverted ? conditional.consequent : conditional.alternative, target);
  place(end);
}

void Generator::generate_let(core::Let& let, Target target) {
  for (const auto& [variable, value] : let.bindings) {
    VariableUse& use = use_of(variable);
    if (!use.is_used) {
      generate(value, Target::effect());
    } else if (variable->assigned) {
      generate(value, Target::in(static_cast<Register>(free_register_)));
      use.home = {take_register()};
      if (use.is_boxed) {
        make_object(use.home.holder, vm::Header{vm::Kind::box, 1}, vm::Label::none, {&variable, 1});
      }
    } else {
      use.home = {steady_operand(value)};
    }
  }
  generate(let.body, target);
}

void Generator::generate_assumption(Assumption& assumption, Target target) {
  if (!holds(assumption)) return generate(assumption.general, target);
  const vm::Label general = builder_.new_label();
  const vm::Label end = builder_.new_label();
  code_.push_back(vm::Operation{.role = vm::Operation::Role::patch_site,
                                .label = general,
                                .data = builder_.add_premise(assumption.global)});
  generate(assumption.fast, target);
  place(end);

  const std::ptrdiff_t hot_length = std::ssize(code_);
  place(general);
  generate(assumption.general, target);
  emit_jump(end);
  cold_code_.insert(cold_code_.end(), code_.begin() + hot_length, code_.end());
  code_.resize(hot_length);
}

void Generator::require_registers(std::size_t count) const {
  if (count > register_limit_) throw LambdaIsTooLarge{};
}

Generator::Register Generator::take_register() {
  require_registers(free_register_ + 1);
  return static_cast<Register>(free_register_++);
}

// Where to compute a value that is then passed to `deliver`.
Generator::Register Generator::destination_for(Target target) {
  const unsigned destination =
      target.kind == Target::Kind::value ? target.destination : free_register_;
  require_registers(destination + 1);
  return static_cast<Register>(destination);
}

void Generator::deliver(Register value, Target target) {
  switch (target.kind) {
    case Target::Kind::effect: break;
    case Target::Kind::value: emit_move(destination_for(target), value); break;
    case Target::Kind::result: emit(Opcode::Return, value); break;
    case Target::Kind::branch:
      emit_branch(Opcode::IfFalse, Target::branch(target.label, !target.sense), value);
      break;
  }
}

// A register with the expression's value, to be read before anything else is evaluated.
Generator::Register Generator::operand(Expression* expression) {
  const Variable* variable = referenced_variable(expression);
  return variable != nullptr && is_in_register(variable) ? use_of(variable).home.holder
                                                         : fresh_operand(expression);
}

bool Generator::is_in_register(const Variable* variable) const {
  const VariableUse& use = use_of(variable);
  return !use.home.is_field && !use.is_boxed &&
         (use.procedure == nullptr || use.procedure->group->kind != Group::Kind::closed);
}

// The same, but no assignment will change the register.
Generator::Register Generator::steady_operand(Expression* expression) {
  return is_trivial(expression) ? operand(expression) : fresh_operand(expression);
}

// The same, in the first free register.
Generator::Register Generator::fresh_operand(Expression* expression) {
  generate(expression, Target::in(static_cast<Register>(free_register_)));
  return take_register();
}

Generator::Operands Generator::operands(Expressions expressions) {
  // Constants and variables wait until the rest are evaluated, so they are not kept across calls.
  Operands registers{};
  std::size_t last_working = 0;
  for (std::size_t index = 0; index < expressions.size(); ++index) {
    if (!is_trivial(expressions[index]) && !is_inert(expressions[index])) last_working = index;
  }
  for (std::size_t index = 0; index < expressions.size(); ++index) {
    if (is_trivial(expressions[index])) continue;
    registers[index] =
        index < last_working ? steady_operand(expressions[index]) : operand(expressions[index]);
  }
  for (std::size_t index = 0; index < expressions.size(); ++index) {
    if (is_trivial(expressions[index])) registers[index] = operand(expressions[index]);
  }
  return registers;
}

// Whether it is plain that evaluating it assigns no variable.
bool Generator::is_inert(Expression* expression, int depth) {
  if (auto* call = as<PrimitiveCall>(expression)) {
    return depth > 0 && std::ranges::all_of(call->arguments, [&](Expression* argument) {
             return is_inert(argument, depth - 1);
           });
  }
  return is_trivial(expression) || expression->form == Form::local_reference ||
         expression->form == Form::cell_read;
}

vm::Operation& Generator::emit(Opcode opcode, Register a, Register b, Register c) {
  return code_.emplace_back(
      vm::Operation{.instruction = {.opcode = opcode, .a = a, .b = b, .c = c}});
}

vm::Operation& Generator::emit_wide(Opcode opcode, Register a, Register b, std::int64_t wide) {
  vm::Operation& operation = emit(opcode, a, b);
  operation.instruction.set_wide(static_cast<std::int32_t>(wide));
  return operation;
}

void Generator::emit_move(Register to, Register from) {
  if (to != from) emit(Opcode::Move, to, from);
}

void Generator::emit_jump(vm::Label label) { emit(Opcode::Jump).label = label; }

void Generator::place(vm::Label label) {
  code_.push_back(vm::Operation{.role = vm::Operation::Role::label, .label = label});
}

}  // namespace mtvm::frontend

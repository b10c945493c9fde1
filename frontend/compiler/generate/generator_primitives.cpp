// The code generator's choice of instructions for primitives.

#include <algorithm>
#include <unordered_map>

#include "frontend/compiler/generate/generator.h"

namespace mtvm::frontend {

using vm::Intrinsic;
using vm::Opcode;
using vm::Value;

namespace {

// The instruction that takes all of a primitive's arguments in registers, if there is one. The list
// of opcodes declares which primitive each stands for.
std::optional<Opcode> register_instruction(const PrimitiveCall& call) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, Opcode> table;
    for (std::size_t index = 0; index < vm::opcode_traits.size(); ++index) {
      const vm::OpcodeTraits& format = vm::opcode_traits[index];
      if (!format.primitive.empty() && !format.has(vm::Feature::wide_value) &&
          !format.has(vm::Feature::small_fixnum) && !format.has(vm::Feature::data_word)) {
        table.emplace(format.primitive, static_cast<Opcode>(index));
      }
    }
    return table;
  }();
  const auto found = by_name.find(call.primitive->name);
  if (found == by_name.end() ||
      std::ranges::count(traits(found->second).fields, 'r') != std::ssize(call.arguments)) {
    return std::nullopt;
  }
  return found->second;
}

template <class Number>
std::optional<Number> fixnum_within(Expression* expression, std::int64_t scale = 1) {
  const std::optional<Value> value = immediate_value(expression);
  // In this order, so that scaling a large fixnum cannot overflow.
  if (!value || !value->is_fixnum() || !std::in_range<Number>(-value->as_fixnum()) ||
      !std::in_range<Number>(value->as_fixnum() * scale)) {
    return std::nullopt;
  }
  return static_cast<Number>(value->as_fixnum());
}

// The bits of a fixnum constant, if they and their negation fit in `wide`.
std::optional<std::int64_t> wide_fixnum(Expression* expression) {
  const std::optional<std::int32_t> number = fixnum_within<std::int32_t>(expression, 16);
  if (!number) return std::nullopt;
  return static_cast<std::int64_t>(Value::fixnum(*number).bits());
}

struct Comparison {
  Intrinsic intrinsic;
  Opcode with_register;
  bool is_reversed;
  Opcode with_small;
  Opcode small_with;
};

constexpr std::array<Comparison, 5> comparisons{{
    {Intrinsic::equal, Opcode::IfEqual, false, Opcode::IfEqualTo, Opcode::IfEqualTo},
    {Intrinsic::less, Opcode::IfLess, false, Opcode::IfBelow, Opcode::IfAbove},
    {Intrinsic::greater, Opcode::IfLess, true, Opcode::IfAbove, Opcode::IfBelow},
    {Intrinsic::at_most, Opcode::IfAtMost, false, Opcode::IfNotAbove, Opcode::IfNotBelow},
    {Intrinsic::at_least, Opcode::IfAtMost, true, Opcode::IfNotBelow, Opcode::IfNotAbove},
}};

const Comparison* find_comparison(const PrimitiveCall& call) {
  const auto* found =
      std::ranges::find(comparisons, call.primitive->intrinsic, &Comparison::intrinsic);
  return found != comparisons.end() && call.arguments.size() == 2 ? found : nullptr;
}

// The header that a record primitive's records have, if its type is a constant.
std::optional<vm::Header> record_header(vm::Machine& machine, const PrimitiveCall& call) {
  const Intrinsic which = call.primitive->intrinsic;
  if (which != Intrinsic::make_record && which != Intrinsic::is_record &&
      which != Intrinsic::record_ref && which != Intrinsic::record_set) {
    return std::nullopt;
  }
  const std::size_t index = which == Intrinsic::make_record ? 0 : 1;
  const std::optional<Value> type =
      index < call.arguments.size() ? immediate_value(call.arguments[index]) : std::nullopt;
  if (!type || !type->is_record_type()) return std::nullopt;
  return vm::Header::record(*type, machine.symbols().record_field_count(*type));
}

}  // namespace

void Generator::generate_primitive(PrimitiveCall& call, Target target) {
  const std::optional<Opcode> opcode = register_instruction(call);
  const bool is_test =
      (opcode && traits(*opcode).branches()) || find_comparison(call) != nullptr ||
      (call.primitive->intrinsic == Intrinsic::is_record && record_header(machine_, call));
  if (is_test && target.kind == Target::Kind::branch) return generate_test(call, target);
  if (is_test) {
    core::Conditional choice{call.position, &call, nodes_.constant(Value::boolean(true)),
                             nodes_.constant(Value::boolean(false))};
    return generate_conditional(choice, target);
  }
  if (generate_structure(call, target) || generate_with_constant(call, target)) return;
  if (!opcode) return generate_general(call, target);

  const Operands in = operands(call.arguments);
  if (traits(*opcode).writes()) {
    const Register destination = destination_for(target);
    emit(*opcode, destination, in[0], in[1]).origin = origin_of(call);
    deliver(destination, target);
  } else {
    emit(*opcode, in[0], in[1], in[2]).origin = origin_of(call);
    generate_constant(Value::unspecified(), target);
  }
}

vm::Operation& Generator::emit_branch(Opcode opcode, Target target, Register a, Register b) {
  vm::Operation& operation = emit(opcode, a, b);
  operation.instruction.d = target.sense ? 1 : 0;
  operation.label = target.label;
  return operation;
}

void Generator::generate_test(PrimitiveCall& call, Target target) {
  const Intrinsic which = call.primitive->intrinsic;
  const Expressions arguments = call.arguments;
  if (which == Intrinsic::is_false)
    return generate(arguments[0], Target::branch(target.label, !target.sense));
  if (which == Intrinsic::is_record) {
    const Register object = operand(arguments[0]);
    emit_branch(Opcode::IfRecord, target, object).data =
        record_header(machine_, call)->cell().bits();
    return;
  }
  const Comparison* comparison = find_comparison(call);
  const bool is_equivalence =
      which == Intrinsic::identical || which == Intrinsic::equivalent || which == Intrinsic::alike;
  for (const std::size_t side : {1, 0}) {
    if (const std::optional<Value> constant =
            is_equivalence ? immediate_value(arguments[side]) : std::nullopt) {
      const Register other = operand(arguments[1 - side]);
      emit_branch(Opcode::IfSameAs, target, other).data = constant->bits();
      return;
    }
    if (const auto small =
            comparison != nullptr ? fixnum_within<std::int16_t>(arguments[side]) : std::nullopt) {
      const Register other = operand(arguments[1 - side]);
      vm::Operation& operation =
          emit_branch(side == 1 ? comparison->with_small : comparison->small_with, target, other);
      operation.instruction.set_small(*small);
      operation.origin = origin_of(call);
      return;
    }
  }
  Operands in = operands(arguments);
  if (comparison != nullptr && comparison->is_reversed) std::swap(in[0], in[1]);
  const Opcode opcode =
      comparison != nullptr ? comparison->with_register : *register_instruction(call);
  emit_branch(opcode, target, in[0], in[1]).origin = origin_of(call);
}

// `field(n)` gives a register with the nth field. It must not pass a safe point, and `object` must
// not be a register that it needs.
template <class Field>
void Generator::make_object(Register object, vm::Header header, vm::Label code, std::size_t fields,
                            Field field) {
  const vm::Tag tag = header.is(vm::Kind::closure) ? vm::Tag::closure : vm::Tag::object;
  std::array<Register, sizeof(vm::Instruction)> listed{};
  std::size_t count = 0;
  {
    const core::Restorer scope{free_register_};
    for (; count < std::min(fields, listed.size()) && free_register_ < register_limit_; ++count) {
      listed[count] = field(count);
    }
  }
  constexpr std::array exact{Opcode::Make, Opcode::Make1, Opcode::Make2, Opcode::Make3,
                             Opcode::Make4};
  vm::Operation& operation =
      emit(count == header.length() && count < exact.size() ? exact[count] : Opcode::Make, object,
           static_cast<Register>(tag), static_cast<Register>(count));
  operation.data = header.cell().bits();
  operation.listed = listed;
  operation.label = code;
  for (; count < fields; ++count) {
    const core::Restorer scope{free_register_};
    const Register value = field(count);
    emit_wide(Opcode::Initialize, object, value, field_displacement(tag, count));
  }
}

void Generator::make_object(Register object, vm::Header header, vm::Label code,
                            std::span<Variable* const> variables) {
  make_object(object, header, code, variables.size(),
              [&](std::size_t index) { return contents_of(variables[index]); });
}

bool Generator::generate_structure(PrimitiveCall& call, Target target) {
  const Intrinsic which = call.primitive->intrinsic;
  Expressions fields = call.arguments;
  if (which == Intrinsic::list) {
    const Operands in = operands(fields);
    const Register list = take_register();
    generate_constant(Value::null(), Target::in(list));
    for (std::size_t index = fields.size(); index-- > 0;) {
      emit(Opcode::Cons, list, in[index], list).origin = origin_of(call);
    }
    deliver(list, target);
    return true;
  }

  std::optional<vm::Header> header;
  if (which == Intrinsic::vector) header = vm::Header{vm::Kind::vector, fields.size()};
  if (which == Intrinsic::values && fields.size() != 1)
    header = vm::Header{vm::Kind::values, fields.size()};
  if (which == Intrinsic::make_record && (header = record_header(machine_, call)))
    fields = fields.subspan(1);
  if (!header) return false;
  const bool is_long = is_long_primitive_call(&call);
  const Operands in = is_long ? Operands{} : operands(fields);
  const Register object = take_register();
  make_object(object, *header, vm::Label::none, fields.size(),
              [&](std::size_t index) { return is_long ? operand(fields[index]) : in[index]; });
  deliver(object, target);
  return true;
}

// Instructions that hold one of the arguments.
bool Generator::generate_with_constant(PrimitiveCall& call, Target target) {
  const Intrinsic which = call.primitive->intrinsic;
  const Expressions arguments = call.arguments;
  if (arguments.size() < 2) return false;
  const std::optional<vm::Header> record = record_header(machine_, call);
  const auto finish = [&](vm::Operation& operation) {
    operation.origin = origin_of(call);
    operation.data = record ? record->cell().bits() : 0;
  };
  const auto compute = [&](Opcode opcode, Expression* from, std::int64_t wide) {
    const Register source = operand(from);
    const Register destination = destination_for(target);
    finish(emit_wide(opcode, destination, source, wide));
    deliver(destination, target);
    return true;
  };
  const auto store = [&](Opcode opcode, std::int64_t wide) {
    std::array both{arguments[0], arguments.back()};
    const Operands in = operands(both);
    finish(emit_wide(opcode, in[0], in[1], wide));
    generate_constant(Value::unspecified(), target);
    return true;
  };

  if (const auto index =
          record && arguments.size() > 2 ? wide_fixnum(arguments[2]) : std::nullopt) {
    if (which == Intrinsic::record_ref) return compute(Opcode::RecordRef, arguments[0], *index);
    if (which == Intrinsic::record_set) return store(Opcode::RecordSet, *index);
  }
  const std::optional<std::int64_t> second = wide_fixnum(arguments[1]);
  if (which == Intrinsic::add && arguments.size() == 2) {
    if (second) return compute(Opcode::AddConstant, arguments[0], *second);
    if (auto first = wide_fixnum(arguments[0]))
      return compute(Opcode::AddConstant, arguments[1], *first);
  }
  if (!second) return false;
  // Subtracting zero and adding it differ for -0.0.
  if (which == Intrinsic::subtract && arguments.size() == 2 && *second != 0) {
    return compute(Opcode::AddConstant, arguments[0], -*second);
  }
  if (which == Intrinsic::vector_ref) return compute(Opcode::VectorRefAt, arguments[0], *second);
  if (which == Intrinsic::vector_set) return store(Opcode::VectorSetAt, *second);
  // A fixnum's bits are the offset of the cell that it indexes.
  if (which == Intrinsic::field) {
    return compute(Opcode::Load, arguments[0], field_displacement(vm::Tag::object, 0) + *second);
  }
  if (which != Intrinsic::check_values) return false;

  // The primitive is called only to fail.
  const vm::Label right = builder_.new_label();
  const Register results = operand(arguments[0]);
  emit_branch(Opcode::IfRecord, Target::branch(right, true), results).data =
      vm::Header{vm::Kind::values, static_cast<std::uint64_t>(*second) / vm::cell_size}
          .cell()
          .bits();
  const Register expected = operand(arguments[1]);
  emit_primitive(Opcode::Primitive2, call, expected, {results, expected});
  place(right);
  deliver(results, target);
  return true;
}

void Generator::emit_primitive(Opcode opcode, const PrimitiveCall& call, Register destination,
                               const Operands& in) {
  vm::Operation& operation = emit(opcode, destination, in[0], in[1]);
  operation.instruction.d = in[2];
  operation.calls_pure_primitive = call.primitive->is_foldable();
  operation.instruction.offset =
      static_cast<std::int16_t>(machine_.code().primitive_number(*call.primitive));
  operation.origin = origin_of(call);
}

void Generator::generate_general(PrimitiveCall& call, Target target) {
  constexpr std::array by_count{Opcode::PrimitiveN, Opcode::Primitive1, Opcode::Primitive2,
                                Opcode::Primitive3};
  const std::size_t count = call.arguments.size();
  const Opcode opcode = count < by_count.size() ? by_count[count] : Opcode::PrimitiveN;
  Operands in{static_cast<Register>(free_register_), static_cast<Register>(count)};
  if (opcode == Opcode::PrimitiveN) {
    push_arguments(call.arguments);
  } else {
    in = operands(call.arguments);
  }
  const Register destination = destination_for(target);
  emit_primitive(opcode, call, destination, in);
  deliver(destination, target);
}

}  // namespace mtvm::frontend

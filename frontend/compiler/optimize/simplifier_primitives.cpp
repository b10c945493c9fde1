// The simplifier's treatment of primitives: constant folding, and rewriting in terms of the few
// that have instructions. A provenance keeps the primitive that the source used, for error
// messages.

#include <algorithm>

#include "frontend/compiler/optimize/simplifier.h"

namespace mtvm::frontend {

using vm::Intrinsic;
using vm::Value;

namespace {

// Seven to the power of a billion may be on a path that never runs.
bool is_quick_to_fold(const vm::Primitive& primitive, std::span<const Value> values) {
  constexpr std::int64_t small = 4096;
  return primitive.has(vm::Trait::quick) || primitive.effect == vm::Effect::none ||
         std::ranges::none_of(values, [](Value value) {
           return value.is_fixnum() && std::abs(value.as_fixnum()) > small;
         });
}

}  // namespace

Expression* Simplifier::primitive_call(Intrinsic intrinsic,
                                       std::initializer_list<Expression*> arguments,
                                       const Provenance* provenance) {
  return primitive_call(&vm::find_primitive(intrinsic), nodes_.list(arguments), provenance);
}

Expression* Simplifier::primitive_call(const vm::Primitive* primitive, Expressions arguments,
                                       const Provenance* provenance) {
  if (optimize_) {
    if (Expression* folded = fold(*primitive, arguments)) return folded;
    if (Expression* reduced = reduce(*primitive, arguments, provenance)) return reduced;
  }
  // A record instance is made field by field, so it can take any number that need no evaluating.
  const bool fits = arguments.size() <= vm::max_register_arguments ||
                    (primitive->intrinsic == Intrinsic::make_record &&
                     immediate_value(arguments[0]) && std::ranges::all_of(arguments, is_trivial));
  if (fits) return nodes_.make_at<PrimitiveCall>(provenance, primitive, arguments);
  if (primitive->intrinsic == Intrinsic::list) return list_of(arguments);
  return plain_call(procedure_reference(primitives_.procedure_of(*primitive)), arguments,
                    provenance);
}

Expression* Simplifier::list_of(Expressions elements) {
  if (elements.empty()) return nodes_.constant(Value::null());
  if (elements.size() <= vm::max_register_arguments) return nodes_.call(Intrinsic::list, elements);
  // A shallow tree of appends, so that neither registers nor the compiler's stack run out.
  const std::size_t share = (elements.size() - 1) / vm::max_register_arguments + 1;
  const std::size_t step = std::max<std::size_t>(share, vm::max_register_arguments);
  std::vector<Expression*> parts;
  for (std::size_t first = 0; first < elements.size(); first += step) {
    parts.push_back(list_of(elements.subspan(first, std::min(step, elements.size() - first))));
  }
  return nodes_.call(Intrinsic::append, nodes_.arena().copy(parts));
}

Expression* Simplifier::fold(const vm::Primitive& primitive, Expressions arguments) {
  if (!primitive.is_foldable() || arguments.size() > vm::max_register_arguments) {
    return nullptr;
  }
  std::array<Value, vm::max_register_arguments> values{};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::optional<Value> value = immediate_value(arguments[index]);
    if (!value) return nullptr;
    values[index] = *value;
  }
  if (!is_quick_to_fold(primitive, std::span{values}.first(arguments.size()))) return nullptr;
  try {
    const Value result = primitive.function(machine_, values.data(), arguments.size());
    return result.is_pointer() ? nullptr : constant(result);
  } catch (const vm::Error&) {
    return nullptr;  // It is for the running program to raise.
  }
}

Expression* Simplifier::reduce(const vm::Primitive& primitive, Expressions arguments,
                               const Provenance* provenance) {
  const Intrinsic which = primitive.intrinsic;
  if (arguments.size() > 2 && (which == Intrinsic::add || which == Intrinsic::subtract ||
                               which == Intrinsic::multiply || which == Intrinsic::divide)) {
    Expression* total = arguments[0];
    for (Expression* term : arguments.subspan(1)) {
      total = primitive_call(&primitive, nodes_.list({total, term}), provenance);
    }
    return total;
  }
  if (which == Intrinsic::make_record_type && runs_once()) {
    const auto* fields = as<Literal>(arguments[1]);
    const std::array values{
        *immediate_value(arguments[0]),
        fields != nullptr ? builder_.value_of(*fields) : as<core::Constant>(arguments[1])->value};
    return constant(primitive.function(machine_, values.data(), values.size()));
  }
  if (arguments.empty()) return which == Intrinsic::list ? list_of(arguments) : nullptr;
  if (arguments.size() != 1) return nullptr;

  Expression* operand = arguments[0];
  if (primitive.outer != Intrinsic::none) {
    return primitive_call(primitive.outer, {primitive_call(primitive.inner, {operand}, provenance)},
                          provenance);
  }
  const auto compare = [&](Intrinsic comparison, Value second) {
    return primitive_call(comparison, {operand, nodes_.constant(second)}, provenance);
  };
  switch (which) {
    case Intrinsic::values: return operand;
    case Intrinsic::is_zero: return compare(Intrinsic::equal, Value::fixnum(0));
    case Intrinsic::is_positive: return compare(Intrinsic::greater, Value::fixnum(0));
    case Intrinsic::is_negative: return compare(Intrinsic::less, Value::fixnum(0));
    case Intrinsic::is_end_of_file: return compare(Intrinsic::identical, Value::eof());
    default: return nullptr;
  }
}

}  // namespace mtvm::frontend

#include "frontend/compiler/top_level.h"

#include <numeric>

namespace mtvm::frontend {
namespace {

void replace_constants(Expression*& expression, Variable* vector, std::vector<vm::Value>& values,
                       NodeMaker& nodes) {
  const auto* constant = as<core::Constant>(expression);
  if (constant != nullptr && constant->value.is_pointer()) {
    expression =
        nodes.call(vm::Intrinsic::field, {nodes.reference(vector), nodes.number(values.size())});
    values.push_back(constant->value);
    return;
  }
  for_each_child(expression,
                 [&](Expression*& child) { replace_constants(child, vector, values, nodes); });
}

}  // namespace

void start_statements_once(std::vector<Expression*>& forms, std::span<const std::size_t> sizes,
                           NodeMaker& nodes) {
  const std::size_t first = forms.size() - std::reduce(sizes.begin(), sizes.end());
  Variable* started = nodes.temporary();
  started->assigned = true;
  std::vector<Expression*> statements;
  Expressions rest = std::span{forms}.subspan(first);
  for (const std::size_t size : sizes) {
    if (size == 0) continue;
    Expression* statement = nodes.sequence(rest.first(size));
    rest = rest.subspan(size);
    if (!is_trivial(statement)) {
      Expression* number = nodes.number(statements.size() + 1);
      statement = nodes.make<core::Conditional>(
          nodes.call(vm::Intrinsic::less, {nodes.reference(started), number}),
          nodes.sequence(nodes.make<core::LocalAssignment>(started, number), statement),
          nodes.constant(vm::Value::unspecified()));
    }
    statements.push_back(statement);
  }
  forms.resize(first);
  forms.push_back(
      nodes.let(std::array{core::Binding{started, nodes.number(0)}}, nodes.sequence(statements)));
}

vm::Value gather_constants(Expression*& forms, core::Global& handover, vm::Heap& heap,
                           NodeMaker& nodes) {
  Variable* vector = nodes.temporary();
  std::vector<vm::Value> values;
  replace_constants(forms, vector, values, nodes);
  if (values.empty()) return vm::Value::null();
  forms = nodes.let(std::array{core::Binding{vector, nodes.make<CellRead>(&handover)}}, forms);
  return heap.make_object(vm::Kind::vector, values);
}

}  // namespace mtvm::frontend

#include "frontend/compiler/constants.h"

#include <vector>

namespace mtvm::frontend {
namespace {

void replace_constants(core::Expression*& expression, core::Variable* vector,
                       std::vector<vm::Value>& values, NodeMaker& nodes) {
  const auto* constant = core::as<core::Constant>(expression);
  if (constant != nullptr && constant->value.is_pointer()) {
    expression = nodes.call("%field", {nodes.reference(vector), nodes.number(values.size())});
    values.push_back(constant->value);
    return;
  }
  for_each_child(expression, [&](core::Expression*& child) {
    replace_constants(child, vector, values, nodes);
  });
}

}  // namespace

core::Expression* gather_constants(core::Expression* forms, std::optional<vm::Cell>& handover,
                                   vm::Machine& machine, NodeMaker& nodes) {
  core::Variable* vector = nodes.temporary();
  std::vector<vm::Value> values;
  replace_constants(forms, vector, values, nodes);
  if (values.empty()) {
    if (handover) machine.symbols().store(*handover, vm::Value::null());
    return forms;
  }
  if (!handover) handover = machine.symbols().add_cell(vm::Value::null());
  machine.symbols().store(*handover, machine.heap().make_object(vm::Kind::vector, values));
  const core::Binding binding{vector,
                              nodes.make<core::Constant>(vm::Value::unspecified(), handover)};
  return nodes.let({&binding, 1}, forms);
}

}  // namespace mtvm::frontend

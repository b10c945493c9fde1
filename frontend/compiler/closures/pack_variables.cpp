#include "frontend/compiler/closures/pack_variables.h"

#include <unordered_map>
#include <vector>

namespace mtvm::frontend {
namespace {

using core::as;
using core::Expression;
using core::Variable;

constexpr std::size_t pack_size = 256;

class VariablePacker {
 public:
  explicit VariablePacker(NodeMaker& nodes) : nodes_(nodes) {}

  void count(Expression* expression) {
    if (const Variable* variable = referenced_variable(expression)) ++places_[variable].uses_left;
    for_each_child(expression, [&](Expression* child) { count(child); });
  }

  // `unpacked` were bound by the scopes whose body this is, so it runs once each time they do.
  void visit(Expression*& expression, std::vector<Variable*>& unpacked) {
    if (const Variable* variable = referenced_variable(expression)) {
      Place& place = places_[variable];
      --place.uses_left;
      if (place.pack != nullptr) expression = read(place);
      return;
    }
    if (auto* let = as<core::Let>(expression)) return visit_let(*let, unpacked);
    // The operands of a long one have to stay trivial.
    const auto* primitive = as<core::PrimitiveCall>(expression);
    if (primitive != nullptr && primitive->arguments.size() > vm::max_register_arguments) return;
    const bool has_body =
        expression->form == core::Form::letrec || expression->form == core::Form::sequence;
    for_each_child(expression, [&](Expression*& child) {
      if (has_body && is_result_of(expression, child)) {
        visit(child, unpacked);
      } else {
        visit(child);
      }
    });
  }
  void visit(Expression*& expression) {
    std::vector<Variable*> unpacked;
    visit(expression, unpacked);
  }

 private:
  struct Place {
    std::size_t uses_left = 0;
    Variable* pack = nullptr;
    std::int64_t index = 0;
  };

  void visit_let(core::Let& let, std::vector<Variable*>& unpacked) {
    std::vector<core::Binding> bindings;
    for (core::Binding& binding : let.bindings) {
      visit(binding.value);
      bindings.push_back(binding);
      if (!binding.variable->assigned) unpacked.push_back(binding.variable);
      if (unpacked.size() < 2 * pack_size) continue;
      std::erase_if(unpacked, [&](Variable* each) { return places_[each].uses_left == 0; });
      if (unpacked.size() >= pack_size) bindings.push_back(pack(std::exchange(unpacked, {})));
    }
    if (bindings.size() > let.bindings.size()) let.bindings = nodes_.arena().copy(bindings);
    visit(let.body, unpacked);
  }

  core::Binding pack(const std::vector<Variable*>& variables) {
    Variable* vector = nodes_.temporary();
    std::vector<Expression*> values;
    for (Variable* variable : variables) {
      Place& place = places_[variable];
      place.pack = vector;
      place.index = std::ssize(values);
      values.push_back(nodes_.reference(variable));
    }
    return {vector, nodes_.make<core::PrimitiveCall>(nodes_.primitive("vector"),
                                                     nodes_.arena().copy(values))};
  }

  Expression* read(const Place& place) {
    return nodes_.make<core::PrimitiveCall>(
        nodes_.primitive("%field"), nodes_.list({nodes_.reference(place.pack),
                                                 nodes_.constant(vm::Value::fixnum(place.index))}));
  }

  NodeMaker& nodes_;
  std::unordered_map<const Variable*, Place> places_;
};

}  // namespace

void pack_variables(core::Lambda& lambda, NodeMaker& nodes) {
  VariablePacker packer{nodes};
  Expression* root = &lambda;
  packer.count(root);
  packer.visit(root);
}

}  // namespace mtvm::frontend

#include "frontend/compiler/closures/pack_variables.h"

#include <unordered_map>
#include <vector>

namespace mtvm::frontend {
namespace {

using core::as;
using core::Expression;
using core::Variable;

constexpr std::size_t max_group_size = 4;
constexpr std::size_t pack_size = 256;

void assign_large_groups(Expression*& expression, NodeMaker& nodes) {
  for_each_child(expression, [&](Expression*& child) { assign_large_groups(child, nodes); });
  auto* letrec = as<core::Letrec>(expression);
  if (letrec == nullptr || letrec->bindings.size() <= max_group_size) return;
  std::vector<Expression*> steps;
  for (auto& [variable, value] : letrec->bindings) {
    variable->assigned = true;
    steps.push_back(nodes.make<core::LocalAssignment>(variable, value));
    value = nodes.constant(vm::Value::unspecified());
  }
  steps.push_back(letrec->body);
  expression = nodes.let(letrec->bindings, nodes.sequence(steps));
}

// Three walks: one counts uses, one chooses the packs, and one rewrites the uses. An assigned
// variable that goes in a pack gets a box, a vector of one, since code before the pack shares it.
class VariablePacker {
 public:
  explicit VariablePacker(NodeMaker& nodes) : nodes_(nodes) {}

  void count(Expression* expression) {
    if (const Variable* variable = used_variable(expression)) ++places_[variable].uses_left;
    for_each_child(expression, [&](Expression* child) { count(child); });
  }

  // `unpacked` were bound by the scopes whose body this is, so it runs once each time they do.
  void choose(Expression* expression, std::vector<Variable*>& unpacked) {
    if (const Variable* variable = used_variable(expression)) --places_[variable].uses_left;
    if (auto* let = as<core::Let>(expression)) {
      for (const auto& [variable, value] : let->bindings) {
        choose(value);
        add_variable(variable, unpacked);
      }
      return choose(let->body, unpacked);
    }
    if (auto* letrec = as<core::Letrec>(expression)) {
      for (const core::Binding& binding : letrec->bindings) choose(binding.value);
      for (const core::Binding& binding : letrec->bindings)
        add_variable(binding.variable, unpacked);
      return choose(letrec->body, unpacked);
    }
    for_each_child(expression, [&](Expression*& child) {
      if (expression->form == core::Form::sequence && is_result_of(expression, child)) {
        choose(child, unpacked);
      } else {
        choose(child);
      }
    });
  }
  void choose(Expression* expression) {
    std::vector<Variable*> unpacked;
    choose(expression, unpacked);
  }

  void rewrite(Expression*& expression) {
    if (auto* let = as<core::Let>(expression)) return rewrite_let(*let);
    if (auto* letrec = as<core::Letrec>(expression)) return rewrite_letrec(*letrec);
    for_each_child(expression, [&](Expression*& child) { rewrite(child); });
    Variable* variable = used_variable(expression);
    if (variable == nullptr) return;
    const Place& place = places_[variable];
    auto* assignment = as<core::LocalAssignment>(expression);
    if (assignment != nullptr && !place.is_boxed) return;
    Expression* contents =
        place.pack == nullptr
            ? nodes_.reference(variable)
            : nodes_.call("%field", {nodes_.reference(place.pack), nodes_.number(place.index)});
    if (assignment != nullptr) {
      expression = nodes_.call("vector-set!", {contents, nodes_.number(0), assignment->value});
    } else {
      expression =
          place.is_boxed ? nodes_.call("vector-ref", {contents, nodes_.number(0)}) : contents;
    }
  }

 private:
  struct Place {
    std::size_t uses_left = 0;
    bool is_boxed = false;
    std::vector<Variable*> packed_after{};  // The pack that is made once this is bound, if any.
    Variable* pack = nullptr;               // Set when the last walk has passed its pack.
    std::size_t index = 0;
  };

  static Variable* used_variable(Expression* expression) {
    const auto* assignment = as<core::LocalAssignment>(expression);
    return assignment != nullptr ? assignment->variable : referenced_variable(expression);
  }

  void add_variable(Variable* variable, std::vector<Variable*>& unpacked) {
    unpacked.push_back(variable);
    if (unpacked.size() < 2 * pack_size) return;
    std::erase_if(unpacked, [&](Variable* each) { return places_[each].uses_left == 0; });
    if (unpacked.size() < pack_size) return;
    for (Variable* each : unpacked) places_[each].is_boxed = std::exchange(each->assigned, false);
    places_[variable].packed_after = std::exchange(unpacked, {});
  }

  void rewrite_let(core::Let& let) {
    std::vector<core::Binding> bindings;
    for (auto& [variable, value] : let.bindings) {
      rewrite(value);
      if (places_[variable].is_boxed) value = nodes_.call("vector", {value});
      bindings.push_back({variable, value});
      add_pack_after(variable, bindings);
    }
    if (bindings.size() > let.bindings.size()) let.bindings = nodes_.arena().copy(bindings);
    rewrite(let.body);
  }

  void rewrite_letrec(core::Letrec& letrec) {
    for (core::Binding& binding : letrec.bindings) rewrite(binding.value);
    std::vector<core::Binding> packs;
    for (const core::Binding& binding : letrec.bindings) add_pack_after(binding.variable, packs);
    rewrite(letrec.body);
    letrec.body = nodes_.let(packs, letrec.body);
  }

  void add_pack_after(const Variable* last, std::vector<core::Binding>& bindings) {
    const std::vector<Variable*>& variables = places_[last].packed_after;
    if (variables.empty()) return;
    Variable* pack = nodes_.temporary();
    std::vector<Expression*> values;
    for (Variable* variable : variables) {
      places_[variable].pack = pack;
      places_[variable].index = values.size();
      values.push_back(nodes_.reference(variable));
    }
    bindings.push_back({pack, nodes_.call("vector", nodes_.arena().copy(values))});
  }

  NodeMaker& nodes_;
  std::unordered_map<const Variable*, Place> places_;
};

}  // namespace

void pack_variables(core::Lambda& lambda, NodeMaker& nodes) {
  Expression* root = &lambda;
  assign_large_groups(root, nodes);
  VariablePacker packer{nodes};
  packer.count(root);
  packer.choose(root);
  packer.rewrite(root);
}

}  // namespace mtvm::frontend

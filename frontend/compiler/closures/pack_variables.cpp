#include <unordered_map>
#include <vector>

#include "frontend/compiler/closures/closures.h"

namespace mtvm::frontend {
namespace {

constexpr std::size_t max_group_size = 4;
constexpr std::size_t pack_size = 256;
// A procedure in a pack cannot be called directly, and this many cost little to leave alone.
constexpr std::size_t max_unpacked_procedures = 4096;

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
// variable that goes in a pack gets a box, a vector of one, since code outside the pack's scope
// shares it.
class VariablePacker {
 public:
  explicit VariablePacker(NodeMaker& nodes) : nodes_(nodes) {}

  // Returns its number of nodes.
  std::size_t count(Expression* expression) {
    if (const Variable* variable = used_variable(expression)) ++places_[variable].uses_left;
    if (auto* letrec = as<core::Letrec>(expression)) procedures_ += letrec->bindings.size();
    std::size_t size = 1;
    std::size_t largest = pack_size;
    for_each_child(expression, [&](Expression* child) {
      const std::size_t own = count(child);
      size += own;
      if (own <= largest) return;
      largest = own;
      largest_child_[expression] = child;
    });
    return size;
  }

  // `unpacked` are the variables in scope that are in no pack yet. Each may go in only one pack, so
  // only one child inherits them: the largest, or else the body.
  void choose(Expression* expression, std::vector<Variable*>& unpacked) {
    if (const Variable* variable = used_variable(expression)) --places_[variable].uses_left;
    const auto largest = largest_child_.find(expression);
    const Expression* heir = largest != largest_child_.end() ? largest->second : nullptr;
    const auto choose_in = [&](Expression* child) {
      std::vector<Variable*> own;
      if (child == heir) own.swap(unpacked);
      choose(child, own);
    };
    if (auto* let = as<core::Let>(expression)) {
      for (const auto& [variable, value] : let->bindings) {
        choose_in(value);
        add_variable(variable, unpacked);
      }
      return choose(let->body, unpacked);
    }
    if (auto* letrec = as<core::Letrec>(expression)) {
      for (const core::Binding& binding : letrec->bindings) choose_in(binding.value);
      if (procedures_ > max_unpacked_procedures) {
        for (const core::Binding& each : letrec->bindings) add_variable(each.variable, unpacked);
      }
      return choose(letrec->body, unpacked);
    }
    if (auto* lambda = as<core::Lambda>(expression);
        lambda != nullptr && lambda->clauses.size() == 1) {
      for (Variable* parameter : lambda->clauses[0].parameters) add_variable(parameter, unpacked);
    }
    for_each_child(expression, choose_in);
  }

  void rewrite(Expression*& expression) {
    if (auto* let = as<core::Let>(expression)) return rewrite_let(*let);
    if (auto* letrec = as<core::Letrec>(expression)) {
      std::vector<Variable*> procedures;
      for (auto& [variable, value] : letrec->bindings) {
        rewrite(value);
        procedures.push_back(variable);
      }
      return rewrite_body(letrec->body, procedures);
    }
    if (auto* lambda = as<core::Lambda>(expression)) {
      for (core::Clause& clause : lambda->clauses) rewrite_body(clause.body, clause.parameters);
      return;
    }
    for_each_child(expression, [&](Expression*& child) { rewrite(child); });
    Variable* variable = used_variable(expression);
    if (variable == nullptr) return;
    const Place& place = places_[variable];
    auto* assignment = as<core::LocalAssignment>(expression);
    if (assignment != nullptr && !place.is_boxed) return;
    Expression* contents = place.pack == nullptr
                               ? nodes_.reference(variable)
                               : nodes_.call(vm::Intrinsic::field, {nodes_.reference(place.pack),
                                                                    nodes_.number(place.index)});
    if (assignment != nullptr) {
      expression =
          nodes_.call(vm::Intrinsic::vector_set, {contents, nodes_.number(0), assignment->value});
    } else {
      expression = place.is_boxed
                       ? nodes_.call(vm::Intrinsic::vector_ref, {contents, nodes_.number(0)})
                       : contents;
    }
  }

 private:
  struct Place {
    std::size_t uses_left = 0;
    bool is_boxed = false;
    std::vector<Variable*> packed_after{};  // The pack that is made once this is bound, if any.
    Variable* pack = nullptr;               // Set while the last walk is in its pack's scope.
    std::size_t index = 0;
  };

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
      if (places_[variable].is_boxed) value = nodes_.call(vm::Intrinsic::vector, {value});
      bindings.push_back({variable, value});
      add_pack_after(variable, bindings);
    }
    if (bindings.size() > let.bindings.size()) let.bindings = nodes_.arena().copy(bindings);
    rewrite(let.body);
    for (const core::Binding& binding : let.bindings) leave_pack_after(binding.variable);
  }

  // `variables` are all bound just before it.
  void rewrite_body(Expression*& body, std::span<Variable* const> variables) {
    std::vector<core::Binding> packs;
    for (const Variable* variable : variables) add_pack_after(variable, packs);
    rewrite(body);
    body = nodes_.let(packs, body);
    for (const Variable* variable : variables) leave_pack_after(variable);
  }

  void leave_pack_after(const Variable* last) {
    for (const Variable* variable : places_[last].packed_after) places_[variable].pack = nullptr;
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
    bindings.push_back({pack, nodes_.call(vm::Intrinsic::vector, nodes_.arena().copy(values))});
  }

  NodeMaker& nodes_;
  std::unordered_map<const Variable*, Place> places_;
  std::unordered_map<const Expression*, const Expression*> largest_child_;  // If it is large.
  std::size_t procedures_ = 0;
};

}  // namespace

void pack_variables(core::Lambda& lambda, NodeMaker& nodes) {
  Expression* root = &lambda;
  assign_large_groups(root, nodes);
  VariablePacker packer{nodes};
  packer.count(root);
  std::vector<Variable*> unpacked;
  packer.choose(root, unpacked);
  packer.rewrite(root);
}

}  // namespace mtvm::frontend

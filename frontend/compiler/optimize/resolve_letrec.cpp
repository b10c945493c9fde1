#include <algorithm>
#include <vector>

#include "frontend/compiler/optimize/simplifier.h"

namespace mtvm::frontend {
namespace {

bool binds_procedure(const core::Binding& binding) {
  return binding.value->form == Form::lambda && !binding.variable->assigned;
}

// Which bindings of one Letrec need which, and the strongly connected components of that (Tarjan).
class Dependencies {
 public:
  struct Vertex {
    Dependencies* graph;
    std::vector<Vertex*> needs{};
    std::size_t order = 0;  // Of discovery, from 1.
    std::size_t lowest = 0;
    bool is_open = false;
  };
  struct Component {
    std::vector<std::size_t> members;
    bool is_cyclic;
  };

  // Has a vertex for each variable whose Letrec's values are being walked.
  using Vertices = SideTable<Variable, Vertex*>;

  Dependencies(std::span<core::Binding> bindings, Vertices& in_scope)
      : vertices_(bindings.size(), {this}) {
    Vertex* previous_value = nullptr;
    for (std::size_t index = 0; index < bindings.size(); ++index) {
      in_scope[bindings[index].variable] = &vertices_[index];
      if (binds_procedure(bindings[index])) continue;
      if (previous_value != nullptr) vertices_[index].needs.push_back(previous_value);
      previous_value = &vertices_[index];
    }
  }

  void start_binding(std::size_t index) { current_ = &vertices_[index]; }
  // The binding that is being walked in the variable's own Letrec needs that variable.
  static void note_use(const Variable* variable, Vertices& in_scope) {
    Vertex* const* vertex = in_scope.find(variable);
    if (vertex != nullptr && *vertex != nullptr)
      (*vertex)->graph->current_->needs.push_back(*vertex);
  }

  // Each comes after those that it needs.
  std::vector<Component> components() {
    for (Vertex& vertex : vertices_) {
      if (vertex.order == 0) search(vertex);
    }
    return std::move(components_);
  }

 private:
  void search(Vertex& vertex) {
    vertex.order = vertex.lowest = ++discovered_;
    vertex.is_open = true;
    open_.push_back(&vertex);
    for (Vertex* needed : vertex.needs) {
      if (needed->order == 0) search(*needed);
      if (needed->is_open) vertex.lowest = std::min(vertex.lowest, needed->lowest);
    }
    if (vertex.lowest != vertex.order) return;
    Component component{{},
                        open_.back() != &vertex || std::ranges::count(vertex.needs, &vertex) > 0};
    while (vertex.is_open) {
      open_.back()->is_open = false;
      component.members.push_back(static_cast<std::size_t>(open_.back() - vertices_.data()));
      open_.pop_back();
    }
    std::ranges::sort(component.members);
    components_.push_back(std::move(component));
  }

  std::vector<Vertex> vertices_;
  Vertex* current_ = nullptr;
  std::size_t discovered_ = 0;
  std::vector<Vertex*> open_;
  std::vector<Component> components_;
};

Expression* bind_component(std::span<core::Binding> bindings,
                           const Dependencies::Component& component, Expression* body,
                           NodeMaker& nodes) {
  std::vector<core::Binding> procedures;
  std::vector<core::Binding> values;
  std::vector<Expression*> steps;
  for (const std::size_t index : component.members) {
    const core::Binding& binding = bindings[index];
    if (binds_procedure(binding)) {
      procedures.push_back(binding);
    } else if (!component.is_cyclic) {
      values.push_back(binding);
    } else {
      binding.variable->assigned = binding.variable->may_be_unbound = true;
      values.push_back({binding.variable, nodes.constant(vm::Value::unbound())});
      steps.push_back(nodes.make<core::LocalAssignment>(binding.variable, binding.value));
    }
  }
  steps.push_back(body);
  body = nodes.sequence(steps);
  return nodes.let(values, procedures.empty() ? body : nodes.letrec(procedures, body));
}

void resolve(Expression*& expression, Dependencies::Vertices& in_scope, NodeMaker& nodes) {
  auto* letrec = as<core::Letrec>(expression);
  if (letrec == nullptr) {
    if (const Variable* variable = used_variable(expression)) {
      Dependencies::note_use(variable, in_scope);
    }
    for_each_child(expression, [&](Expression*& child) { resolve(child, in_scope, nodes); });
    return;
  }

  Dependencies dependencies{letrec->bindings, in_scope};
  for (std::size_t index = 0; index < letrec->bindings.size(); ++index) {
    dependencies.start_binding(index);
    resolve(letrec->bindings[index].value, in_scope, nodes);
  }
  for (const core::Binding& binding : letrec->bindings) in_scope[binding.variable] = nullptr;
  resolve(letrec->body, in_scope, nodes);

  const std::vector<Dependencies::Component> components = dependencies.components();
  expression = letrec->body;
  for (auto component = components.rbegin(); component != components.rend(); ++component) {
    expression = bind_component(letrec->bindings, *component, expression, nodes);
  }
}

}  // namespace

void resolve_letrec(Expression*& expression, NodeMaker& nodes) {
  Dependencies::Vertices in_scope;
  resolve(expression, in_scope, nodes);
}

}  // namespace mtvm::frontend

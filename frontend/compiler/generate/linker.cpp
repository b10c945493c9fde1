#include "frontend/compiler/generate/linker.h"

namespace mtvm::frontend {

vm::Value make_plain_closure(vm::Heap& heap, vm::CodeAddress entry) {
  return vm::Value::pointer(heap.allocate(vm::Header::closure(entry, 0)).address(),
                            vm::Tag::closure);
}

CodeLabels Linker::new_labels(const core::Lambda& lambda) {
  const CodeLabels labels{new_label()};
  for (std::size_t clause = 0; clause < lambda.clauses.size(); ++clause) new_label();
  return labels;
}

const CodeLabels& Linker::labels_of(StaticProcedure& procedure) {
  if (procedure.labels.entry == vm::Label::none) {
    if (procedure.primitive != nullptr) wrap_primitive(procedure);
    procedure.labels = new_labels(*procedure.lambda);
    without_code_.push_back(&procedure);
  }
  return procedure.labels;
}

// As a value, a primitive is a case-lambda for its commonest number of arguments, and then itself.
void Linker::wrap_primitive(StaticProcedure& procedure) {
  const vm::Primitive& primitive = *procedure.primitive;
  core::Arena& arena = lasting_.arena();
  const vm::OriginId origin = machine_.code().add_origin({.primitive = &primitive});
  std::vector<core::Clause> clauses;
  for (const std::size_t count : {2, 1, 3}) {
    if (!primitive.accepts(count) || primitive.effect == vm::Effect::machine) continue;
    std::vector<core::Variable*> parameters(count);
    std::vector<core::Expression*> arguments;
    for (core::Variable*& parameter : parameters) {
      parameter = lasting_.temporary();
      arguments.push_back(lasting_.reference(parameter));
    }
    clauses.push_back(
        {arena.copy(parameters), false,
         lasting_.make_at<core::PrimitiveCall>(origin, &primitive, arena.copy(arguments))});
    break;
  }
  procedure.lambda =
      lasting_.make<core::Lambda>(machine_.symbols().intern(primitive.name), arena.copy(clauses));
}

vm::Cell Linker::closure_of(StaticProcedure& procedure) {
  if (!procedure.closure) procedure.closure = add_closure(labels_of(procedure).entry);
  return *procedure.closure;
}

vm::Cell Linker::add_closure(vm::Label entry) {
  return closures_.emplace_back(machine_.symbols().add_cell(vm::Value::unbound()), entry).first;
}

StaticProcedure* Linker::next_without_code() {
  if (without_code_.empty()) return nullptr;
  StaticProcedure* procedure = without_code_.back();
  without_code_.pop_back();
  return procedure;
}

void Linker::finish() {
  loader_.finish();
  for (const auto& [cell, entry] : closures_) {
    machine_.symbols().store(cell, make_plain_closure(machine_.heap(), loader_.address(entry)));
  }
}

}  // namespace mtvm::frontend

#include "frontend/scheme/expander/syntax_data.h"

#include <utility>
#include <vector>

#include "vm/machine.h"
#include "vm/printer/printer.h"

namespace mtvm::frontend {

vm::Value SyntaxData::to_value(Syntax* syntax) {
  vm::Heap& heap = machine_.heap();
  std::vector<std::pair<Syntax*, vm::Value>> unfilled;
  const auto start = [&](Syntax* node) {
    if (node->is_identifier()) return names_.symbol(node->identifier);
    if (node->is_atom()) return node->pinned ? machine_.symbols().load(node->cell) : node->value;
    if (node->shared) {
      if (const auto known = shared_.find(node); known != shared_.end()) return known->second;
    }
    allowance_.spend_nodes(1);
    vm::Value object;
    if (node->is_pair()) {
      object = heap.cons(vm::Value::null(), vm::Value::null());
    } else {
      std::uint64_t length = 0;
      for (Syntax* rest = node->elements; rest->is_pair(); rest = rest->cdr) ++length;
      allowance_.spend_nodes(length);
      object = heap.make_filled(vm::Kind::vector, length, vm::Value::null());
    }
    if (node->shared) shared_.emplace(node, object);
    unfilled.emplace_back(node, object);
    return object;
  };

  const vm::Value result = start(syntax);
  while (!unfilled.empty()) {
    const auto [node, object] = unfilled.back();
    unfilled.pop_back();
    if (node->is_pair()) {
      heap.set_cdr(object, start(node->cdr));
      heap.set_car(object, start(node->car));
      continue;
    }
    std::uint64_t index = 0;
    for (Syntax* rest = node->elements; rest->is_pair(); rest = rest->cdr) {
      heap.set_field(object, index++, start(rest->car));
    }
  }
  return result;
}

Syntax* SyntaxData::from_value(vm::Value value, SyntaxArena& arena) {
  vm::Heap& heap = machine_.heap();
  std::pmr::unordered_map<std::uint64_t, Syntax*> seen{&memory_};
  std::vector<std::pair<Syntax*, vm::Value>> unfilled;
  const auto start = [&](vm::Value datum) {
    if (datum.is_symbol()) return arena.identifier(names_.identifier(datum), {});
    if (!datum.is_pair() && !heap.is(datum, vm::Kind::vector)) return arena.atom(datum, {});
    Syntax*& node = seen[datum.bits()];
    if (node == nullptr) {
      node = datum.is_pair() ? arena.cons(nullptr, nullptr, {}) : arena.vector(arena.null(), {});
      allowance_.grant(1);
      node->shared = true;
      shared_.emplace(node, datum);
      unfilled.emplace_back(node, datum);
    }
    return node;
  };

  Syntax* result = start(value);
  while (!unfilled.empty()) {
    const auto [node, object] = unfilled.back();
    unfilled.pop_back();
    machine_.check_interrupt();
    if (node->is_pair()) {
      node->car = start(heap.car(object));
      node->cdr = start(heap.cdr(object));
      continue;
    }
    for (std::uint64_t index = heap.header(object).length(); index-- != 0;) {
      node->elements = arena.cons(start(heap.field(object, index)), node->elements, {});
    }
  }
  return result;
}

std::string SyntaxData::show(Syntax* syntax) {
  return vm::print_to_string(machine_, to_value(syntax), vm::PrintStyle::write, 100);
}

}  // namespace mtvm::frontend

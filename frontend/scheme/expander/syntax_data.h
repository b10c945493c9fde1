#pragma once

// Conversion between syntax and heap values, for `quote` and `eval`. Neither direction recurses,
// and both keep sharing and cycles. No collection may happen while one of these lives.

#include <memory_resource>
#include <string>
#include <unordered_map>

#include "frontend/scheme/expander/allowance.h"
#include "frontend/scheme/reader/name_table.h"

namespace mtvm::vm {
class Machine;
}

namespace mtvm::frontend {

class SyntaxData {
 public:
  SyntaxData(vm::Machine& machine, NameTable& names, Allowance& allowance)
      : machine_(machine), names_(names), allowance_(allowance) {}

  // Syntax that `from_value` made gives the very object that it was made from.
  vm::Value to_value(Syntax* syntax);
  Syntax* from_value(vm::Value value, SyntaxArena& arena);
  // Written, and cut short, for a message.
  std::string show(Syntax* syntax);

 private:
  vm::Machine& machine_;
  NameTable& names_;
  Allowance& allowance_;
  // For the tables, which would otherwise call malloc twice for each pair that `eval` is given.
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<const Syntax*, vm::Value> shared_{&memory_};
};

}  // namespace mtvm::frontend

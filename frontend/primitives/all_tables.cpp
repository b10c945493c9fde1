#include "frontend/primitives/all_tables.h"

namespace mtvm::frontend {

#define MTVM_PRIMITIVES(name) vm::PrimitiveTable name##_primitives();
#include "frontend/primitives/tables.h"
#undef MTVM_PRIMITIVES

std::vector<vm::PrimitiveTable> all_primitive_tables() {
  std::vector<vm::PrimitiveTable> tables{
#define MTVM_PRIMITIVES(name) name##_primitives(),
#include "frontend/primitives/tables.h"
#undef MTVM_PRIMITIVES
  };
  tables.insert(tables.end(), vm::primitive_tables().begin(), vm::primitive_tables().end());
  return tables;
}

}  // namespace mtvm::frontend

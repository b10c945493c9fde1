#include "vm/native/backend.h"

std::unique_ptr<mtvm::vm::native::Backend> mtvm::vm::native::make_backend(Workshop& /*workshop*/) {
  throw ExecutionRefused{};
}

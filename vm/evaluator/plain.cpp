#include "vm/evaluator/dispatch.h"

namespace mtvm::vm {

void Evaluator::run_plain() { dispatch<memory::Observation::off>(); }

}  // namespace mtvm::vm

#include "vm/evaluator/dispatch.h"

namespace mtvm::vm {

void Evaluator::run_observed() { dispatch<memory::Observation::on>(); }

}  // namespace mtvm::vm

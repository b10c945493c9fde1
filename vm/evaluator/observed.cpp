#include "vm/evaluator/evaluate.h"

namespace mtvm::vm {

void evaluate_observed(Machine& machine, SlowPaths& slow) {
  evaluate_instructions<memory::Observation::on>(machine, slow);
}

}  // namespace mtvm::vm

#include "vm/evaluator/evaluate.h"

namespace mtvm::vm {

void evaluate_plain(Machine& machine, SlowPaths& slow) {
  evaluate_instructions<memory::Observation::off>(machine, slow);
}

}  // namespace mtvm::vm

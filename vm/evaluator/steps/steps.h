#pragma once

// Every step, for the two that run them: the evaluator's `switch` and the scout.

#include "vm/evaluator/steps/control.h"
#include "vm/evaluator/steps/numbers.h"
#include "vm/evaluator/steps/objects.h"
#include "vm/evaluator/steps/pairs.h"
#include "vm/evaluator/steps/values.h"
#include "vm/evaluator/steps/variables.h"

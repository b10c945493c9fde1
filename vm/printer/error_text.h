#pragma once

#include <string>

#include "vm/error.h"
#include "vm/value.h"

namespace mtvm::vm {

class Machine;

// The message and then the written irritants, cut short: `car: expected a pair, got 5`.
std::string describe_error(Machine& machine, const Error& error);
// The same for an error object. Anything else gives `uncaught exception: OBJECT`.
std::string describe_raised(Machine& machine, Value raised);

}  // namespace mtvm::vm

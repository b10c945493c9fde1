#pragma once

// C++ functions that a program which embeds the machine gives to Scheme (library/host.scm).

#include <cstddef>
#include <functional>

#include "vm/machine.h"

namespace mtvm::frontend {

// Gets a list of its arguments, and runs under the rules of a primitive.
using HostFunction = std::function<vm::Value(vm::Value arguments)>;

// Returns the number by which `%call-host` knows the function.
std::size_t add_host_function(vm::Machine& machine, HostFunction function);

}  // namespace mtvm::frontend

#pragma once

#include <cstddef>

#include "vm/io/source.h"

namespace mtvm::vm {

class Machine;

// What the scout reads in place of the input file with this number: the same bytes, which the
// program then still finds there. Where it cannot see further, it ends the preview.
BufferedSource& previewed_input(Machine& machine, std::size_t number);

}  // namespace mtvm::vm

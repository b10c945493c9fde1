#pragma once

#include "vm/error.h"
#include "vm/value.h"

namespace mtvm::vm {

class Heap;
class Machine;

Value make_error_object(Machine& machine, const Error& error);
Value make_error_object(Heap& heap, ErrorKind kind, Value message, Value irritants);

}  // namespace mtvm::vm

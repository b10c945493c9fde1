#pragma once

#include <string>

#include "vm/io/sink.h"
#include "vm/value.h"

namespace mtvm::vm {

class Machine;

// Prints a value without looking at any value inside it. With `readable`, characters, strings and
// symbols get the escapes that `read` needs.
void print_atom(Machine& machine, Value value, bool readable, Sink& sink);

// A record type's name without the customary angle brackets.
std::string record_type_label(Machine& machine, Value type);

}  // namespace mtvm::vm

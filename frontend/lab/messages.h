#pragma once

#include <string_view>

namespace mtvm::vm {
class Machine;
}

namespace mtvm::frontend::lab {

// On standard error, where a failure cannot be reported and so is ignored.
void print_aside(std::string_view text);
// Nothing, if the text is empty.
void print_warning(std::string_view text);
// From now on the machine's standard output is printed aside.
void divert_output(vm::Machine& machine);

// On standard output. Throws WriteError.
void print_result(std::string_view text);

}  // namespace mtvm::frontend::lab

#include "frontend/lab/messages.h"

#include <fmt/core.h>

#include "memory/system/output_file.h"
#include "vm/io/console.h"

namespace mtvm::frontend::lab {

void print_aside(std::string_view text) { memory::write_all(STDERR_FILENO, text); }

void print_warning(std::string_view text) {
  if (!text.empty()) print_aside(fmt::format("mtvm: warning: {}\n", text));
}

void divert_output(vm::Machine& machine) { vm::set_console_output(machine, print_aside); }

void print_result(std::string_view text) {
  memory::OutputFile(std::string(memory::standard_stream_path)).commit(text);
}

}  // namespace mtvm::frontend::lab

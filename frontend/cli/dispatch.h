#pragma once

namespace mtvm::frontend {

// Performs the command that main's arguments name, reports any failure, and returns the exit
// status.
int run_command_line(int count, char** arguments);

}  // namespace mtvm::frontend

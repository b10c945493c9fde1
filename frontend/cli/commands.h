// One line for each command, whose file defines `int NAME_command(CommandLine&)` in
// mtvm::frontend. It returns the exit status.
MTVM_COMMAND(run, "Runs a Scheme program")

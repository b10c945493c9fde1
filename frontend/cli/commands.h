// One line for each command, whose file defines `int NAME_command(CommandLine&)` in
// mtvm::frontend. It returns the exit status.
MTVM_COMMAND(run, "Runs a Scheme program")
MTVM_COMMAND(serve, "Lends this machine's memory to runs, as a node")
MTVM_COMMAND(status, "Asks nodes how they are")

// One line for each command, for which commands/NAME.cpp defines `int NAME_command(CommandLine&)`
// in mtvm::frontend. It returns the exit status.
MTVM_COMMAND(run, "Runs a Scheme program")
MTVM_COMMAND(serve, "Lends this machine's memory to runs, as a node")
MTVM_COMMAND(status, "Asks nodes how they are")
MTVM_COMMAND(sweep, "Runs a program once, and counts its faults for many policies and frames")
MTVM_COMMAND(replay, "Counts a trace's faults for many policies and frames")
MTVM_COMMAND(convert, "Rewrites a trace in another format")
MTVM_COMMAND(policies, "Lists the replacement policies")

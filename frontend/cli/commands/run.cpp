#include "frontend/cli/run.h"

namespace mtvm::frontend {

int run_command(CommandLine& line) {
  RunOptions options;
  add_run_options(line, options);
  line.parse();
  if (!options.has_program()) throw UsageError("run needs a FILE, or -e EXPR");
  options.diverts_output = line.takes_standard_output();
  return run(options);
}

}  // namespace mtvm::frontend

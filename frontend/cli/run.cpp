#include "frontend/cli/run.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <exception>
#include <fstream>

#include "frontend/diagnostics/outcome.h"
#include "frontend/repl/repl.h"
#include "frontend/session/interrupt_handler.h"
#include "frontend/statistics/statistics.h"
#include "memory/paged_memory.h"
#include "vm/io/console.h"

namespace mtvm::frontend {
namespace {

// Null for the REPL.
const Source* load_program(Session& session, const RunOptions& options) {
  std::vector<std::string> words = options.operands;
  const Source* program = nullptr;
  if (options.expression || words.empty()) {
    words.insert(words.begin(), "mtvm");
    program = options.expression ? &session.sources().add("<-e>", *options.expression) : nullptr;
  } else {
    try {
      program = &session.sources().add_file(words.front() == "-" ? "/dev/stdin" : words.front());
    } catch (const SourceError& error) {
      throw UsageError(error.what());
    }
  }
  vm::set_command_line(session.machine(), std::move(words));
  return program;
}

int run_to_end(Session& session, const Source* program) {
  try {
    if (program == nullptr) {
      session.machine().memory().start_counting();
      return run_repl(session);
    }
    // Loading, or a long primitive, may not notice the first Ctrl-C at once.
    const InterruptHandler handler(session.machine(), InterruptHandler::Second::kills);
    return run_reporting_errors(session, [&] { session.run_program(*program); })
               ? exit_status::success
               : exit_status::scheme_error;
  } catch (const vm::Exit& exit) {
    return exit.status;
  }
}

std::string cannot_write(const std::string& path) {
  return fmt::format("--stats-json: cannot write {}: {}", path, std::strerror(errno));
}

}  // namespace

int run(RunOptions& options) {
  // The write fails instead, so that the program's other files are still written out.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  options.session.machine.memory.observed |= options.stats || !options.stats_json.empty();
  for (const auto& extension : options.extensions) {
    extension->configure(options.session);
  }
  Session session(options.session);
  const Source* program = load_program(session, options);
  // Opened now, so that a long run's figures are not lost to a mistyped path.
  std::ofstream json;
  if (!options.stats_json.empty()) {
    json.open(options.stats_json);
    if (!json) {
      throw UsageError(cannot_write(options.stats_json));
    }
  }
  for (const auto& extension : options.extensions) {
    extension->attach(session);
  }

  // Output and figures are written even when a store fails or the user interrupts.
  int status = exit_status::success;
  std::exception_ptr failure;
  try {
    status = run_to_end(session, program);
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    if (!flush_output(session) && status == exit_status::success) {
      status = exit_status::scheme_error;
    }
  } catch (const vm::ReaderHasGone&) {
    if (!failure) failure = std::current_exception();
  }
  const Statistics statistics = gather_statistics(session.machine());
  for (const auto& extension : options.extensions) {
    extension->finish(session);
  }
  if (options.stats) {
    print_message(session, format_table(statistics));
  }
  if (json.is_open() && !(json << format_json(statistics)).flush() && !failure) {
    throw std::runtime_error(cannot_write(options.stats_json));
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  return status;
}

int run_command(CommandLine& line) {
  RunOptions options;
  add_run_options(line, options);
  line.parse();
  if (!options.has_program()) {
    throw UsageError("run needs a FILE, or -e EXPR");
  }
  return run(options);
}

}  // namespace mtvm::frontend

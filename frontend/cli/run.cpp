#include "frontend/cli/run.h"

#include <csignal>
#include <exception>

#include "frontend/cli/progress.h"
#include "frontend/diagnostics/outcome.h"
#include "frontend/lab/messages.h"
#include "frontend/repl/repl.h"
#include "frontend/session/interrupt_handler.h"
#include "memory/paged_memory.h"
#include "vm/io/console.h"

namespace mtvm::frontend {
namespace {

// Reads the program's source and sets its `(command-line)`. Returns null if the REPL is to run.
const Source* load_program(Session& session, const RunOptions& options) {
  std::vector<std::string> words = options.operands;
  const Source* program = nullptr;
  if (options.expression || words.empty()) {
    words.insert(words.begin(), "mtvm");
    program = options.expression ? &session.sources().add("<-e>", *options.expression) : nullptr;
  } else {
    try {
      program = words.front() == "-" ? &session.sources().add_standard_input()
                                     : &session.sources().add_file(words.front());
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
    return run_reporting_errors(session, [&] { session.run_program(*program); })
               ? exit_status::success
               : exit_status::program_error;
  } catch (const vm::Exit& exit) {
    return exit.status;
  } catch (const vm::Interrupted&) {
    if (program != nullptr) report_interruption(session);
    throw;
  }
}

}  // namespace

int run(RunOptions& options) {
  // With SIGPIPE ignored, a write to a closed pipe fails instead of ending the process, so the
  // program's other files are still written out.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  if (!options.expression && !options.operands.empty()) {
    options.session.language = &language_of_file(options.operands.front());
  }
  for (const auto& extension : options.extensions) extension->configure(options.session);
  Session session(options.session);
  const Source* program = load_program(session, options);
  if (options.diverts_output) lab::divert_output(session.machine());
  for (const auto& extension : options.extensions) extension->attach(session);
  const InterruptHandler handler(session.machine(), InterruptHandler::CtrlC::ends_process);

  // Output and figures are written even when a store fails or a signal comes. The first
  // failure is the one that is reported.
  std::exception_ptr failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  };
  int status = exit_status::success;
  attempt([&] {
    const Progress progress(session, options.progress_interval);
    status = run_to_end(session, program);
  });
  attempt([&] {
    if (!flush_output(session) && status == exit_status::success) {
      status = exit_status::program_error;
    }
  });
  for (const auto& extension : options.extensions) attempt([&] { extension->finish(session); });
  if (failure) std::rethrow_exception(failure);
  // The signal may have come too late for the program to notice.
  if (ending_signal() != 0) throw vm::Interrupted{};
  return status;
}

}  // namespace mtvm::frontend

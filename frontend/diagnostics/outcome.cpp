#include "frontend/diagnostics/outcome.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "frontend/diagnostics/backtrace.h"
#include "frontend/session/interrupt_handler.h"
#include "memory/system/out_of_memory.h"
#include "vm/io/console.h"
#include "vm/printer/printer.h"

namespace mtvm::frontend {
namespace {

// There is nowhere to report that this failed.
void write_to_standard_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

// For an error that no running code raised, such as a limit that was passed while compiling.
std::string report_without_place(Session& session, const vm::Error& error) {
  return fmt::format("error: {}\n", vm::describe_error(session.machine(), error));
}

}  // namespace

bool run_reporting_errors(Session& session, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const SourceError& error) {
    print_message(session, report(session, error));
  } catch (const vm::Uncaught& uncaught) {
    print_message(session, report(session, uncaught));
  } catch (const vm::Error& error) {
    print_message(session, report_without_place(session, error));
  } catch (const std::bad_alloc& failure) {
    print_message(session, fmt::format("error: {}\n", memory::message_of(failure)));
  }
  return false;
}

void report_interruption(Session& session) {
  const Backtrace backtrace(session);
  const std::optional<Location> place = session.sources().locate(backtrace.innermost().position);
  const int signal = ending_signal();
  // A terminal has echoed ^C, and left the cursor after it.
  const bool follows_echo =
      signal == SIGINT && isatty(STDERR_FILENO) != 0 &&
      (vm::console_at_line_start(session.machine()) || isatty(STDOUT_FILENO) == 0);
  print_message(session, fmt::format("{}{}: interrupted by SIG{}\n{}", follows_echo ? "\n" : "",
                                     place ? place->label() : "mtvm", sigabbrev_np(signal),
                                     backtrace.text()));
}

bool flush_output(Session& session) {
  try {
    vm::flush_all_ports(session.machine());
    return true;
  } catch (const vm::Error& error) {
    write_to_standard_error(report_without_place(session, error));
    return false;
  }
}

void print_message(Session& session, std::string_view text) {
  try {
    flush_output(session);
  } catch (const vm::ReaderHasGone&) {
    write_to_standard_error(text);
    throw;
  }
  if (!vm::console_at_line_start(session.machine()) && isatty(STDOUT_FILENO) != 0 &&
      isatty(STDERR_FILENO) != 0) {
    write_to_standard_error("\n");
    vm::mark_console_line_start(session.machine());
  }
  write_to_standard_error(text);
}

}  // namespace mtvm::frontend

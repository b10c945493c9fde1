#include "frontend/diagnostics/outcome.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "frontend/diagnostics/report.h"
#include "vm/io/console.h"
#include "vm/printer/error_text.h"

namespace mtvm::frontend {
namespace {

// There is nowhere to report that this failed.
void write_to_standard_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

std::string report_outside_scheme(Session& session, const vm::Error& error) {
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
    print_message(session, report_outside_scheme(session, error));
  }
  return false;
}

bool flush_output(Session& session) {
  try {
    vm::flush_all_ports(session.machine());
    return true;
  } catch (const vm::Error& error) {
    write_to_standard_error(report_outside_scheme(session, error));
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

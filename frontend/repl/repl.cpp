#include "frontend/repl/repl.h"

#include <unistd.h>

#include <iostream>
#include <string>
#include <utility>

#include "frontend/interrupt_handler.h"
#include "frontend/outcome.h"
#include "vm/io/console.h"
#include "vm/io/printer.h"

namespace mtvm::frontend {
namespace {

void evaluate_and_print(Session& session, std::string text) {
  const auto print = [&](vm::Value value) {
    if (value != vm::Value::unspecified()) {
      vm::print(session.machine(), value, vm::PrintStyle::write, vm::Value::absent());
      flush_output(session);
      std::cout << '\n' << std::flush;
      vm::mark_console_line_start(session.machine());
    }
  };
  const InterruptHandler handler(session.machine(), InterruptHandler::Second::interrupts);
  try {
    if (!run_reporting_errors(session, [&] {
          session.evaluate(session.sources().add("<repl>", std::move(text)), print);
        })) {
      session.recover();
    }
  } catch (const vm::Interrupted&) {
    print_message(session, "interrupted\n");
    session.recover();
  }
  flush_output(session);
}

}  // namespace

int run_repl(Session& session) {
  const bool prompts = isatty(STDIN_FILENO) != 0;
  std::string entry;
  for (std::string line;;) {
    if (prompts) {
      print_message(session, entry.empty() ? "> " : "  ");
    }
    const bool more = static_cast<bool>(std::getline(std::cin, line));
    entry += more ? line + '\n' : "";
    if (!more || !session.expander().ends_inside_datum(entry)) {
      evaluate_and_print(session, std::exchange(entry, {}));
    }
    if (!more) {
      return 0;
    }
  }
}

}  // namespace mtvm::frontend

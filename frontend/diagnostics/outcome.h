#pragma once

// Tells the user, on standard error, how a program or an entry ended.

#include <functional>
#include <string>
#include <string_view>

#include "frontend/session/session.h"

namespace mtvm::frontend {

// report.cpp words what the user reads when a program fails. Each report ends in a newline.
std::string report(Session& session, const SourceError& error);
// Call it before the machine runs again: it reads the stack.
std::string report(Session& session, const vm::Uncaught& uncaught);

// Returns false, having reported it, if the work ends in an error of the program or runs out of
// memory. Lets vm::Exit, vm::Interrupted and StoreError pass.
bool run_reporting_errors(Session& session, const std::function<void()>& work);

// Says where the program was when an ending signal stopped it. The machine must not have run since.
void report_interruption(Session& session);

// Writes out what the program's ports have buffered. Returns false, having said why, if it cannot.
bool flush_output(Session& session);

// Comes after the program's output so far, and on a terminal starts on a line of its own.
void print_message(Session& session, std::string_view text);

}  // namespace mtvm::frontend

#pragma once

// Guesses at the slip behind an error, from the source text around it. Each gives "" if it has
// none.

#include <string>
#include <string_view>

#include "frontend/session/session.h"

namespace mtvm::frontend {

std::string hint_for(Session& session, const SourceError& error);

// `is_exact` says that the error was raised by the user's code at `position`, and not within a
// library procedure that was called from there.
std::string hint_for(Session& session, std::string_view message, vm::SourcePosition position,
                     bool is_exact);

}  // namespace mtvm::frontend

#pragma once

#include <optional>
#include <string>

#include "frontend/session/session.h"

namespace mtvm::frontend {

// "file:line" for the innermost call that the user wrote and that is running or waiting. Unlike a
// Backtrace it makes no reference, and may be asked for in the middle of a fault or a primitive.
// The price is that it sees only the stack's resident pages and the texts that have not been put
// away, and so may find nothing. May throw StoreError.
std::optional<std::string> current_line(Session& session);

}  // namespace mtvm::frontend

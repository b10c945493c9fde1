#pragma once

// The entries that start with a comma.

#include <string_view>

#include "frontend/repl/entry_reader.h"
#include "frontend/repl/evaluation.h"

namespace mtvm::frontend {

bool is_command(std::string_view text);

// Throws std::invalid_argument if it is misused, and what Session::evaluate throws.
void run_command_entry(Evaluation& evaluation, const Entry& entry);

// Commands, their arguments, files within a string, and otherwise bound names.
Completions complete_word(Session& session, std::string_view before, std::string_view word);

inline constexpr const char* repl_source_name = "<repl>";

}  // namespace mtvm::frontend

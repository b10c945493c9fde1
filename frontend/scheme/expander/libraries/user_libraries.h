#pragma once

// `define-library` and `import`, each of which may lead to the other.

#include <span>

#include "frontend/scheme/expander/translator.h"

namespace mtvm::frontend {

// The form is a list of at least two elements. The library is expanded at once, and its Unit joins
// those of the translator.
void define_library(Translator& translator, Syntax* form, const Hosts& hosts);

// Imports into the translator's environment. A library's file is read when it is first imported.
// Tells whether any set came from a (scheme ...) library.
bool import_all(Translator& translator, std::span<Syntax*> sets);

}  // namespace mtvm::frontend

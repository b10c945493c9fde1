#pragma once

// `define-library` and `import`. A library is expanded as soon as it is defined, or when its file
// is first imported, and its Unit joins those of the translator.

#include <span>

#include "frontend/expander/translator.h"

namespace mtvm::frontend {

// The form is a list of at least two elements.
void define_library(Translator& translator, Syntax* form);

// Imports into the translator's environment. Tells whether any set came from a (scheme ...)
// library.
bool import_all(Translator& translator, std::span<Syntax*> sets);

bool library_exists(Translator& translator, Syntax* name);

}  // namespace mtvm::frontend

#pragma once

#include <string>

#include "vm/spaces/heap.h"

namespace mtvm::vm {

// Appends the shortest text that reads back as the same number. The radix is from 2 to 36.
void format_number(std::string& text, Heap& heap, Value number, unsigned radix = 10);

}  // namespace mtvm::vm

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "vm/io/sink.h"
#include "vm/value.h"

namespace mtvm::vm {

class Machine;

// The procedures of (scheme write). All but `write_simple` label cycles.
enum class PrintStyle : std::uint8_t { display, write, write_shared, write_simple };

// May allocate work lists, but never collects.
void print(Machine& machine, Value value, PrintStyle style, Sink& sink);

// For messages. Text past about `limit` bytes becomes "...", and printing stops there, so cycles
// are cut off rather than labelled.
std::string print_to_string(Machine& machine, Value value, PrintStyle style = PrintStyle::write,
                            std::size_t limit = 200);

}  // namespace mtvm::vm

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "vm/error.h"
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

class Machine;

// The message and then the written irritants, cut short: `car: expected a pair, got 5`.
std::string describe_error(Machine& machine, const Error& error);
// The same for an error object. Anything else gives `uncaught exception: OBJECT`.
std::string describe_raised(Machine& machine, Value raised);

}  // namespace mtvm::vm

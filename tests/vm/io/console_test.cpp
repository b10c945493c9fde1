#include "vm/io/console.h"

#include <catch2/catch.hpp>

#include "vm/io/port_reader.h"
#include "vm/machine_options.h"

namespace mtvm::vm {

TEST_CASE("standard input's byte order mark is skipped as text, and kept as bytes") {
  Machine machine{MachineOptions{}};
  set_console_input(machine, [] { return "\uFEFFa"; });
  SECTION("text") { CHECK(take_unit(machine, Value::absent(), port_textual) == 'a'); }
  SECTION("bytes") { CHECK(take_unit(machine, Value::absent(), port_binary) == 0xEF); }
}

}  // namespace mtvm::vm

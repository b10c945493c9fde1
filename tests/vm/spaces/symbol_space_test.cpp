#include "vm/spaces/symbol_space.h"

#include <catch2/catch.hpp>
#include <map>

#include "tests/support/tiny_machine.h"

namespace mtvm::vm {
namespace {

using testing::tiny_machine;

TEST_CASE("symbols keep their names and identity as the table grows, at two small frames") {
  Machine machine{tiny_machine(2)};
  std::map<std::string, Value> model;
  for (std::size_t index = 0; index < 3000; ++index) {
    const std::string name = std::string(index % 700, 'x') + std::to_string(index);
    model[name] = machine.symbols().intern(name);
  }
  model[""] = machine.symbols().intern("");
  for (const auto& [name, symbol] : model) {
    REQUIRE(machine.symbols().intern(name) == symbol);
    REQUIRE(machine.symbols().name(symbol) == name);
  }
  CHECK(machine.symbols().make_uninterned("0") != model["0"]);
}

}  // namespace
}  // namespace mtvm::vm

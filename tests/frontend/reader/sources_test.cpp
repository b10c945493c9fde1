#include <catch2/catch.hpp>

#include <fmt/core.h>

#include "frontend/session/session.h"

namespace mtvm::testing {
namespace {

TEST_CASE("a text that was put away still gives its name, line and contents") {
  frontend::Session session{{}};
  frontend::Sources& sources = session.sources();
  std::vector<vm::SourcePosition> positions;
  for (std::size_t number = 0; number < 600; ++number) {
    const frontend::Source& source =
        sources.add_part("text " + std::to_string(number),
                         std::string(10'000, ';') + "\n " + std::to_string(number), number);
    positions.push_back(source.position(10'002));
    session.evaluate(source);
  }
  for (std::size_t number = 0; number < positions.size(); number += 7) {
    const std::optional<frontend::Location> location = sources.locate(positions[number]);
    REQUIRE(location);
    CHECK(location->label() == fmt::format("text {}:{}:2", number, number + 1));
    CHECK(location->line_text == ' ' + std::to_string(number));
  }
}

}  // namespace
}  // namespace mtvm::testing

#include <catch2/catch.hpp>

#include <fmt/core.h>

#include "frontend/session/session.h"
#include "memory/paged_memory.h"
#include "tests/frontend/run_source.h"

namespace mtvm::testing {
namespace {

TEST_CASE("an old text gives its name, line and contents if it is held, and otherwise goes") {
  frontend::Session session{{}};
  frontend::Sources& sources = session.sources();
  std::vector<vm::SourcePosition> positions;
  std::vector<frontend::Sources::Hold> holds;
  for (std::size_t number = 0; number < 600; ++number) {
    const frontend::Source& source =
        sources.add_part("text " + std::to_string(number),
                         std::string(10'000, ';') + "\n " + std::to_string(number), number);
    positions.push_back(source.position(10'002));
    if (number % 7 == 0) holds.push_back(sources.hold(positions.back()));
    session.evaluate(source);
    if (number == 10) session.evaluate("(collect-garbage)");
  }
  CHECK(sources.find(positions[1]) == nullptr);
  for (std::size_t number = 0; number < positions.size(); number += 7) {
    std::size_t peeked_line = 0;
    sources.peek(positions[number], [&](const frontend::Location& at) { peeked_line = at.line; });
    CHECK(peeked_line == number + 1);
    const std::optional<frontend::Location> location = sources.locate(positions[number]);
    REQUIRE(location);
    CHECK(location->label() == fmt::format("text {}:{}:2", number, number + 1));
    CHECK(location->line_text == ' ' + std::to_string(number));
  }
}

TEST_CASE("a long file is not fetched anew after each short one that it loads") {
  const TemporaryDirectory folder;
  const std::string load = fmt::format("(load \"{}\")", folder.write("short.scm", "1"));
  const auto symbol_faults = [&](std::size_t loads) {
    frontend::SessionOptions options;
    options.machine.memory[memory::Space::symbol].frames = 64;
    frontend::Session session{options};
    session.machine().memory().start_counting();
    session.evaluate(repeated(load, loads) + std::string(3 << 20, ';'));
    return session.machine().symbols().pager().counters().faults;
  };
  CHECK(symbol_faults(100) < 2 * symbol_faults(2));
}

}  // namespace
}  // namespace mtvm::testing

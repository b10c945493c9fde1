#include <catch2/catch.hpp>

#include "tests/frontend/compiler/listing.h"

namespace mtvm::testing {

TEST_CASE("an interruption does not leave the system's code half loaded") {
  frontend::Session session{{}};
  const std::string definition = "(define (f) (with-output-to-string newline))";
  session.machine().attention().request(vm::Attention::interrupt);
  CHECK_THROWS_AS(session.evaluate(definition + "(do () (#f))"), vm::Interrupted);
  CHECK(value_in(session, definition + "(string-length (f))") == "1");
}

}  // namespace mtvm::testing

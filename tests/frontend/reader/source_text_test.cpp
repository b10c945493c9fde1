#include <catch2/catch.hpp>

#include "tests/frontend/run_source.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;

TEST_CASE("a file runs the same however it was saved") {
  const std::string text = GENERATE(as<std::string>{}, "(write (string-length \"ñ語\n\")) ; done\n",
                                    "\xEF\xBB\xBF(write (string-length \"ñ語\n\"))",
                                    "; first\r\n(write\r\n (string-length \"ñ語\r\n\"))\r\n",
                                    "; first\r(write (string-length \"ñ語\r\"))\r",
                                    "#!/usr/bin/env mtvm\n(write (string-length \"ñ語\n\"))",
                                    "\xEF\xBB\xBF#! /usr/bin/env mtvm\r\n(write 3) ; caf\xE9");
  CHECK(run_source(text).output == "3");
}

TEST_CASE("text in another encoding is refused by name") {
  CHECK_THAT(complaint_about("\n(display \"caf\xE9\")"),
             StartsWith("main.scm:2:") && Contains("UTF-8"));
  CHECK_THAT(complaint_about({"\xFF\xFE(\0a\0)\0", 8}), Contains("UTF-8"));
  CHECK_THAT(complaint_about({"(\0a\0)\0", 6}), Contains("UTF-8"));
}

TEST_CASE("a long word is cut between characters in a message") {
  CHECK_THAT(complaint_about("#\\a" + repeated("語", 40)),
             Contains("#\\a" + repeated("語", 20) + "\n"));
}

}  // namespace
}  // namespace mtvm::testing

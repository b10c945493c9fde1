#include <catch2/catch.hpp>

#include "tests/frontend/repl/terminal.h"

namespace mtvm::testing {
namespace {

TEST_CASE("the REPL and the program share their input") {
  const std::string lines = "(display 1) (display \"a\nb\") (write (read-line))\nhello\n";
  const Outcome outcome = piped_to_repl(lines);
  CHECK(outcome.output == "1a\nb\"hello\"");
  CHECK(outcome.errors.empty());
  CHECK(outcome.status == 0);

  std::string keys = lines;
  std::replace(keys.begin(), keys.end(), '\n', '\r');
  const TemporaryDirectory home;
  Terminal terminal(home, {}, GENERATE("xterm", "dumb"));
  terminal.type(keys);
  terminal.await("1a\nb\"hello\"\n> ");
  CHECK(terminal.enter("(+ 1 2)") == "3\n");
}

TEST_CASE("a bracketed paste runs when Enter is pressed, tabs and all") {
  const TemporaryDirectory home;
  Terminal terminal(home);
  terminal.type("\033[200~(display 1) (display \"a\rb\")\t(write (read-line))\rhello\033[201~\r");
  terminal.await("1a\nb\"hello\"\n> ");
  terminal.type("(string-length \"a\tñ語\")\r");
  terminal.await("\n4\n> ");
}

TEST_CASE("piped input gives values, true line numbers and a status") {
  CHECK(piped_to_repl("(display 1) \"a\"\n(values 2 3) (values) (if #f #f)\n'\nx ; end").output ==
        "1\n\"a\"\n2\n3\nx\n");
  CHECK(piped_to_repl("(read-line)\rtext\r,expand 4\r").output == "\"text\"\n4\n");
  CHECK(piped_to_repl("\xEF\xBB\xBF(+ 1\r\n2)\r\n,expand 4\r\n").output == "3\n4\n");
  CHECK_THAT(piped_to_repl("1\n\n(list\n (car 1))\n").errors,
             Catch::StartsWith("<repl>:4:2: error: car"));
  CHECK(piped_to_repl("(exit 7)\n(display 1)").status == 7);
  const Outcome cut = piped_to_repl("1\n(list 2\n");
  CHECK_THAT(cut.errors, Catch::StartsWith("<repl>:2:1: error: this parenthesis is never closed"));
  CHECK(cut.status == 1);
}

}  // namespace
}  // namespace mtvm::testing

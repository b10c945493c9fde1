#include <catch2/catch.hpp>

#include "frontend/lab/presentation/table.h"
#include "tests/frontend/lab/questions.h"

namespace mtvm::frontend::lab {
namespace {

TEST_CASE("A user's names stay text in the report, the plots and CSV") {
  const TemporaryDirectory directory;
  const std::string name = "=<b>&'\"`touch made`,\nx";
  directory.write(name + ".scm",
                  "(define last 0) (define (admit p) (set! last p)) (define (evict p) last)");
  directory.write(name, "1\n2\n3\n1\n2\n");
  const std::string csv =
      output_of({"replay", name, "--policy-file", name + ".scm", "--frames", "1-3", "--csv",
                 "--plot", "faults.svg", "--plot-pages", "pages.png", "--report", "report.html"},
                {.directory = directory.path()});
  CHECK_THAT(csv, Contains("\n\"'=<b>&'\"\"`touch made`,\nx\",1,5,5,"));
  CHECK_THAT(directory.read("report.html"),
             !Contains("<b>") && Contains("&lt;b&gt;") && Contains("<pre>mtvm replay '="));
  CHECK_THAT(directory.read("faults.svg"),
             !Contains("<b>") && Contains("touch made") && Contains(">opt<"));
  CHECK(directory.read("pages.png").starts_with("\x89PNG"));
  CHECK_THROWS(directory.read("made"));
}

TEST_CASE("The report's overview gives each policy's faults as a multiple of OPT's") {
  // With 3 and 4 frames OPT has 9 and 8 faults, FIFO 15 and 10, and LRU 12 and 8.
  CHECK_THAT(output_of({"replay", "--refs", textbook_string, "--policy", "fifo,lru", "--frames",
                        "3,4", "--report", "-"}),
             Contains("<td>1.44</td><td>1.15</td>") &&
                 Contains(">lru</td><td>3</td><td>12</td><td>33.3%<"));
}

TEST_CASE("A table's columns line up by the width that a terminal gives their text") {
  CHECK(as_text({.header = {"name", "n"}, .rows = {{"日本語", grouped(1234)}, {"é\n", "5"}}}) ==
        "name        n\n"
        "日本語  1,234\n"
        "é?          5\n");
}

}  // namespace
}  // namespace mtvm::frontend::lab

#include <catch2/catch.hpp>

#include "frontend/lab/cost_model.h"
#include "frontend/lab/study/frame_counts.h"
#include "tests/frontend/lab/questions.h"

namespace mtvm::frontend::lab {
namespace {

TEST_CASE("--frames takes lists, ranges and shares") {
  CHECK(FrameCounts("8, 1-3,2..4").resolve(0) == Counts{1, 2, 3, 4, 8});
  CHECK(FrameCounts("10-35:10,100-900:x3").resolve(0) == Counts{10, 20, 30, 100, 300, 900});
  CHECK(FrameCounts("0.1%,25%").resolve(200) == Counts{2, 50});
  CHECK(FrameCounts().resolve(5) == Counts{2, 3, 4, 5});
  CHECK(FrameCounts().resolve(65'536).at(9) == 1024);
  for (const char* text : {"0", "-1", "3-2", "x", "1-9:0", "1,,2", "1.5", "%", "1-9999999"}) {
    CHECK_THROWS_AS(FrameCounts(text), std::invalid_argument);
  }
}

TEST_CASE("Costs are times or cycles, and price a replay") {
  CHECK(parse_cost("16@80MHz") == Approx(parse_cost("200ns")));
  CHECK(parse_cost("1.5 ms") == Approx(0.0015));
  for (const char* text : {"200", "-1s", "fast", "16@0Hz", ""}) {
    CHECK_THROWS_AS(parse_cost(text), std::invalid_argument);
  }
  CHECK(values_of(output_of({"replay", "--refs", textbook_string, "--policy", "opt", "--frames",
                             "3", "--access-cost", "1s", "--fault-cost", "100s", "--json"}),
                  "modelled_seconds") == Counts{20 + 900});
}

}  // namespace
}  // namespace mtvm::frontend::lab

#pragma once

// For tests that run mtvm with options and read what it prints.

#include <algorithm>
#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace mtvm::testing {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// Of a run that must succeed.
inline std::string output_of(const Words& arguments, const ProcessOptions& options = {}) {
  const Outcome outcome = run_mtvm(arguments, options);
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome.output;
}

inline void check_one_message(const Outcome& outcome, int status, const std::string& cause) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.errors, Catch::StartsWith("mtvm: ") && Catch::Contains(cause));
  CHECK(std::ranges::count(outcome.errors, '\n') == 1);
}

}  // namespace mtvm::testing

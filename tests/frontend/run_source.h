#pragma once

// Programs as users give them to mtvm: in a file.

#include <catch2/catch.hpp>
#include <string>

#include "tests/support/process.h"

namespace mtvm::testing {

inline Outcome run_source(const std::string& text, const TemporaryDirectory& folder = {}) {
  folder.write("main.scm", text);
  return run_mtvm({"main.scm"}, {.directory = folder.path(), .environment = {"LC_ALL=C"}});
}

inline std::string complaint_about(const std::string& text, const TemporaryDirectory& folder = {}) {
  const Outcome outcome = run_source(text, folder);
  CHECK(outcome.status == 1);
  return outcome.errors;
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  while (times-- != 0) result += text;
  return result;
}

}  // namespace mtvm::testing

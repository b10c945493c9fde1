#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/command_line.h"

namespace mtvm::frontend::runs {

using namespace testing;
using Catch::Contains;

inline nlohmann::json statistics_of(const Words& options, const std::string& program = "1") {
  return nlohmann::json::parse(output_of(options + Words{"--stats-json", "-", "-e", program}));
}

// Displays the sum of 1 to `count`, by way of a list that takes 16 bytes an element.
inline std::string list_program(std::uint64_t count) {
  return "(define (build n l) (if (= n 0) l (build (- n 1) (cons n l))))"
         "(define (sum l s) (if (null? l) s (sum (cdr l) (+ s (car l)))))"
         "(display (sum (build " +
         std::to_string(count) + " '()) 0))";
}

// The same by plain recursion.
inline std::string recursion_program(std::uint64_t count) {
  return "(define (sum n) (if (= n 0) 0 (+ n (sum (- n 1))))) (display (sum " +
         std::to_string(count) + "))";
}

}  // namespace mtvm::frontend::runs

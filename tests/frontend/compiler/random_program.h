#pragma once

#include <cstdint>
#include <string>

namespace mtvm::testing {

// A Scheme program that ends soon, succeeds, and prints the same whatever the order in which
// operands are evaluated, whether it is run as a file or typed into the REPL.
std::string random_program(std::uint32_t seed);

}  // namespace mtvm::testing

// Evaluates Scheme, calls it from C++ and C++ from it, and reads the counters.

#include <mtvm/machine.h>

#include <cmath>
#include <iostream>

int main() {
  mtvm::Machine machine({.heap = {.policy = "lru", .frames = 16}});

  machine.define("hypot", 2, [](const mtvm::Value::List& sides) {
    return std::hypot(sides[0].as_real(), sides[1].as_real());
  });
  const mtvm::Value diagonals =
      machine.evaluate("(lambda (width heights) (map (lambda (h) (hypot width h)) heights))");
  const mtvm::Value result = machine.call(diagonals, {12, mtvm::Value::list({5, 9, 16})});

  // The collections that this causes move the list, and `result` follows it.
  machine.evaluate("(length (iota 1000000))");
  for (const mtvm::Value& diagonal : result.as_list()) std::cout << diagonal.as_real() << '\n';

  try {
    machine.evaluate("(hypot 3 'four)", "mistake.scm");
  } catch (const mtvm::SchemeError& error) {
    std::cout << error.what() << '\n';
  }
  std::cerr << machine.statistics().heap.faults << " heap faults\n";
}

// Output:
// 13
// 15
// 20
// mistake.scm:1:1: error: hypot: expected a real number, got four
//     1 | (hypot 3 'four)
//       | ^

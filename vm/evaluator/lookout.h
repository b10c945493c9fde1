#pragma once

// Run-ahead within one long call of a primitive, such as `assoc` on a list whose elements are
// scattered. The scout cannot run on from the middle of C++, so this goes by the data instead. It
// looks along each list or vector among the arguments for the element that leads to the faulting
// page, and then follows the same fields from the elements after it.

#include <array>
#include <cstdint>
#include <span>

#include "vm/primitives/primitive.h"

namespace mtvm::memory {
class Preview;
}

namespace mtvm::vm {

class Lookout {
 public:
  // Call it at each pass whose fault is in a primitive, with the registers that hold its arguments.
  // It does nothing until the same arguments have faulted a few times. Throws PreviewEnds.
  void look(memory::Preview& preview, std::span<const Value> arguments);

 private:
  class Walk;
  // Where an element was last found to lead to the fault: its pair, or its index in a vector.
  struct Argument {
    Value sequence = Value::absent();
    Value place = Value::absent();
  };

  std::array<Argument, max_register_arguments + 1> arguments_;
  unsigned faults_ = 0;
};

}  // namespace mtvm::vm

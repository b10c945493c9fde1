#pragma once

// Run-ahead within one long call of a primitive, such as `assoc` or `equal?` on lists whose
// elements are scattered. The scout cannot run on from the middle of C++, so this goes by the data
// instead. It moves along the lists and vectors among the arguments, all in step, to the element
// that leads to the faulting page. Then it follows the same fields from the elements after that
// one.

#include <boost/container/static_vector.hpp>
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
  struct Cursor {
    Value sequence;
    Value place;  // A pair of a list, or an index into a vector.
  };
  template <class Element>
  using ForEachArgument = boost::container::static_vector<Element, max_register_arguments + 1>;
  using Cursors = ForEachArgument<Cursor>;

  ForEachArgument<Value> arguments_;
  unsigned faults_ = 0;
  Cursors cursors_;  // The primitive has come at least this far. Empty for the beginning.
};

}  // namespace mtvm::vm

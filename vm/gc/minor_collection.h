#pragma once

#include <optional>

#include "vm/value.h"

namespace mtvm::vm {

class Heap;
class Machine;

// Moves every reachable young object to the old generation. It reads only the stack above its
// watermark, and the globals and old cells that were written since the last time. The nursery is
// left holding forwarding addresses, until Heap::empty_nursery.
void promote_survivors(Machine& machine);

// Where a young object went; nothing if it died.
std::optional<Value> promoted_copy(Heap& heap, Value young);

}  // namespace mtvm::vm

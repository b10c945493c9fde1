#pragma once

// Tells `perf` which procedure each stretch of native code belongs to, in the file where it looks.

#include "memory/system/file_descriptor.h"
#include "vm/machine.h"
#include "vm/native/exchange.h"

namespace mtvm::vm::native {

class PerfMap {
 public:
  explicit PerfMap(Machine& machine);

  // Makes no reference. Throws StoreError.
  void add(CodeAddress address, Code begin, Code end);

 private:
  Machine& machine_;
  memory::FileDescriptor file_;
};

}  // namespace mtvm::vm::native

#pragma once

// The fixed code through which C++ enters native code and native code calls C++.

#include "vm/native/backend.h"
#include "vm/native/x86_64/conventions.h"

namespace mtvm::vm::native::x86_64 {

struct Gateway {
  // Appends it to the workshop's memory.
  explicit Gateway(Workshop& workshop);

  Code enter;  // A C++ function with no parameters.
  Code exit;   // Jump here with an ExitId in eax. It keeps every place.
  // Call these as the Host's functions, but for the first argument. They keep no place.
  Code call_primitive;
  Code perform;

  // Numbers that are too wide to be part of an instruction.
  Mem old_start;
  Mem flonum_bias;
  // A double is immediate if its bits plus the first have none of the second's.
  Mem flonum_test_bias;
  Mem flonum_test_mask;
  Mem target_rows;
  Mem write_table_index;  // How many entries the heap's table for writing lies beyond the other.
};

// Goes to `absent` unless the TargetCache has the key that is in eax, and returns its code. It uses
// rdx, which that operand then needs.
Mem emit_target_search(Emitter& emit, Mem target_rows, Label absent);

}  // namespace mtvm::vm::native::x86_64

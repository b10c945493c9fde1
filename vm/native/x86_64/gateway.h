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
  // Call it as the Host's function, but for the first and last arguments. It keeps no place.
  Code call_primitive;
  // These two stand in for any procedure. The first finds the number of arguments in the row of the
  // TargetCache that rdx points at, and the second in eax.
  Code any_procedure;
  Code any_procedure_with_count;
  // These return the value in place 0. The second, like the third, first empties the native stack.
  Code return_generally;
  Code return_afresh;
  Code call_afresh;  // Goes to the code of the row that rdx points at.

  // Numbers that are too wide to be part of an instruction.
  Mem old_start;
  Mem flonum_bias;
  // A double is immediate if its bits plus the first have none of the second's.
  Mem flonum_test_bias;
  Mem flonum_test_mask;
  Mem target_rows;
  Mem write_table_index;  // How many entries the heap's table for writing lies beyond the other.
};

// Points rdx at the TargetCache's row for the key that is in eax, and returns the row's code.
// `jump_if` is given the condition that holds if the row has another key.
Mem emit_target_search(Emitter& emit, const Mem& target_rows,
                       const std::function<void(CondCode)>& jump_if);
// The same for the top record's return word. If that is found, the record is popped.
Mem emit_return_by_word(Emitter& emit, const Mem& target_rows,
                        const std::function<void(CondCode)>& jump_if);

}  // namespace mtvm::vm::native::x86_64

#pragma once

// All that passes between native code and C++.

#include <array>
#include <cstddef>
#include <cstdint>

#include "vm/native/context.h"
#include "vm/primitives/primitive.h"

namespace mtvm::vm::native {

using Code = const std::byte*;
enum class ExitId : std::uint32_t {};

// Finds native code from a bytecode address that is known only at run time: that of a closure or of
// a return word. A later entry simply replaces an earlier one in its row.
class TargetCache {
 public:
  struct Row {
    std::uint32_t key;
    Code code;
  };
  static constexpr std::uint32_t row_count = 1 << 15;
  // A key times the first has its row's offset in the bits of the second. Multiplying gives a
  // procedure another row for each number of arguments.
  static constexpr std::uint32_t spread = sizeof(Row) + 1;
  static constexpr std::uint32_t offset_mask = (row_count - 1) * sizeof(Row);
  // Stands in place of a number of arguments.
  static constexpr unsigned returning = 15;

  // An address is a multiple of 8 below 2^31, so doubling it leaves four bits free.
  static constexpr std::uint32_t key(CodeAddress address, unsigned argument_count) {
    return static_cast<std::uint32_t>(address) * 2 + argument_count;
  }
  static constexpr std::uint32_t count_mask = 0b1111;
  Row& row(std::uint32_t key) { return rows_[(key * spread & offset_mask) / sizeof(Row)]; }

 private:
  std::array<Row, row_count> rows_;
};

// How native code goes on after an exit. It keeps the addresses that its calls will return to on a
// stack of its own, so that the processor can predict them. Each stands for one record, from the
// top down; a record that has none returns through the TargetCache.
enum class Resumption : std::uint8_t {
  leaving,  // The run has ended, or an exception is waiting.
  same_record,
  new_record,    // One has been pushed.
  by_returning,  // The top one is to return the value in place 0. There is no target.
  afresh,        // Nothing on that stack is good any more.
};

struct Exchange {
  // The processor's registers, during an exit. A general call or return has only `record`, and the
  // value to return in the first word.
  std::array<Value, word_places> words;
  std::array<double, double_places> doubles;
  std::uintptr_t heap_entry;  // The table entry of the heap pages that the context says are mapped.
  Value* record;

  // Native code and C++ each have a stack, and this is where they have got to.
  void* native_stack;
  void* host_stack;

  Code target;
  bool has_failed;  // A call out has ended in an exception, so native code must leave.
  std::array<Value, max_register_arguments + 1>
      arguments;  // For a primitive, or on their way from `apply`.
  // The last call that went through the TargetCache, and the row that it uses if its own is absent.
  CodeAddress call_site;
  TargetCache::Row absent_row;

  // Native code may allocate up to this address, on the page that has this table entry.
  std::uint64_t allocation_limit;
  std::uintptr_t allocation_entry;
  // It lists here the addresses of the cells that it has made to point at young objects, for C++ to
  // remember. That of a global variable has this added.
  static constexpr std::uint64_t global_mark = 1;
  std::uint64_t* next_remembered;
  std::uint64_t* remembered_end;
  std::array<std::uint64_t, 1024> remembered;

  TargetCache targets;
};

// The evaluator, as native code calls it. No exception may pass through native code, so these leave
// or set `has_failed` instead. They are not virtual, so that native code can call them directly.
struct Host {
  Resumption (*take_exit)(Host&, ExitId) noexcept;
  // The general paths of a call whose record has been pushed and filled, and of a return.
  Resumption (*call)(Host&, unsigned argument_count) noexcept;
  Resumption (*return_value)(Host&) noexcept;
  Value (*call_primitive)(Host&, const Value* arguments, std::size_t count, Primitive::Function,
                          CodeAddress site, Value* record) noexcept;
  // What to pass to that for the whole of an instruction that names a primitive.
  Primitive::Function (*general_function)(Opcode);
};

}  // namespace mtvm::vm::native

#pragma once

// The memory that holds native code, with the data that the code addresses relative to itself. No
// page of it is ever writable and executable at once.

#include <cstddef>
#include <span>

#include "memory/system/mapping.h"
#include "vm/native/exchange.h"

namespace mtvm::vm::native {

// The system will not let this process run code that it has made.
struct ExecutionRefused {};

class CodeMemory {
 public:
  // Throws OutOfMemory.
  CodeMemory(std::size_t stack_bytes, std::size_t code_bytes);

  // The stack of return addresses grows down from here.
  [[nodiscard]] std::byte* stack_end() const { return mapping_.data() + exchange_at_; }
  [[nodiscard]] Exchange& exchange() const { return *reinterpret_cast<Exchange*>(stack_end()); }
  // Where `append` will put code.
  [[nodiscard]] Code end() const { return mapping_.data() + end_; }
  [[nodiscard]] std::size_t used_bytes() const { return end_ - code_at_; }
  [[nodiscard]] std::size_t free_bytes() const { return mapping_.size() - end_; }

  // These three throw ExecutionRefused. No code may run between a change and the next `seal`.
  void append(std::span<const std::byte> code);
  void overwrite(Code place, std::span<const std::byte> code);
  void seal();
  // Frees the code from `place` on, and empties the TargetCache.
  void truncate(Code place);

 private:
  void protect(std::size_t begin, std::size_t end, int protection);

  std::size_t exchange_at_;
  std::size_t code_at_;
  std::size_t end_;
  memory::Mapping mapping_;
  // The part that has been made writable since the last `seal`.
  std::size_t open_begin_ = 0;
  std::size_t open_end_ = 0;
};

}  // namespace mtvm::vm::native

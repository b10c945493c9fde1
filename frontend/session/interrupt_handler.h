#pragma once

#include <csignal>
#include <cstdint>

#include "vm/machine.h"

namespace mtvm::frontend {

// While this exists, Ctrl-C asks the machine to throw Interrupted, and breaks off a system call
// that is waiting. A process that was started with the signal ignored goes on ignoring it.
class InterruptHandler {
 public:
  enum class Second : std::uint8_t { interrupts, kills };

  InterruptHandler(vm::Machine& machine, Second second);
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler();

 private:
  struct sigaction previous_action_ {};
  vm::Attention* previous_target_;
};

}  // namespace mtvm::frontend
